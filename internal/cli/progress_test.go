package cli

import (
	"strings"
	"testing"
	"time"

	pb "github.com/connectome/connectome/proto/connectome/v1"
)

func TestProgressLeavesReusedTasksOutOfTheTimeLeft(t *testing.T) {
	const line = "training: 6 of 10 (4 reused), 20s left"
	for terminal, want := range map[bool]string{
		false: line + "\nnote\n",
		true:  "\r\x1b[K\x1b[?7l[============        ] " + line + "\x1b[?7h\r\x1b[Knote\n",
	} {
		var out strings.Builder
		d := newProgressDisplay(&out)
		now := d.shown
		d.terminal, d.now = terminal, func() time.Time { return now }
		d.update(&pb.Progress{Stage: "training", Total: 10})
		now = now.Add(time.Second)
		d.update(&pb.Progress{Stage: "training", Total: 10, Done: 4, Reused: 4})
		now = now.Add(10 * time.Second)
		d.update(&pb.Progress{Stage: "training", Total: 10, Done: 6, Reused: 4})
		d.note("note")
		d.close()
		if out.String() != want {
			t.Errorf("got %q, want %q", out.String(), want)
		}
	}
}
