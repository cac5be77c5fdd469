package main

func init() { areas["cluster-data"] = compareDistributing }

// compareDistributing holds the cluster against another cluster, where the survey holds it against one process.
// Both sides send the files' contents to two workers that are ready. Only our side encrypts, hashes and syncs them.
func compareDistributing(b *bench) {
	for _, w := range []workload{b.members(13, 83), b.members(330, 301), b.members(2, 3701)} {
		w.write()
		var output []byte
		ours := steady(3, func() (seconds float64) {
			seconds, output = b.onNewCluster("distance", "members", "--json")
			return seconds
		})
		theirs := rival[struct{ Seconds, Sum float64 }](b, 1, "distributing.distance")
		agree("the distances of "+w.name, at("distance")(output), theirs.Sum, 2e-3)
		b.add(row{Task: "`distance`, top, " + w.name, Rival: "Dask, " + tunedNumPy, Theirs: theirs.Seconds, Start: scriptStart(), Cluster: ours})
	}
}
