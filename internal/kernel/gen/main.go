// Command gen writes the kernels' assembly and its Go declarations, one family of kernels at a time.
package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
)

// families maps a name to the function that emits that family's kernels for one target.
var families = map[string]func(target){}

func main() {
	name := flag.String("family", "", "the kernels to write")
	flag.Parse()
	emit, ok := families[*name]
	if !ok {
		log.Fatalf("no kernel family %q", *name)
	}
	for _, t := range targets {
		emit(t)
	}
	build.Generate()
}
