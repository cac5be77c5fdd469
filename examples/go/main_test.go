package main

import (
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func TestCluster(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", fstest.MapFS{
		"participants.tsv":   {Data: []byte("participant_id\tgenotype\nsub-1\ta\nsub-2\ta\nsub-3\tb\n")},
		"subjects/sub-1.csv": {Data: []byte("0,.1,.2\n.1,0,.3\n.2,.3,0\n")},
		"subjects/sub-2.csv": {Data: []byte("0,.2,.2\n.2,0,.3\n.2,.3,0\n")},
		"subjects/sub-3.csv": {Data: []byte("0,.7,.8\n.7,0,.9\n.8,.9,0\n")},
	}); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := cluster(t.Context(), &out); err != nil || out.String() != "[0 0 1] 1\n" {
		t.Errorf("printed %q, with error %v", out.String(), err)
	}
}
