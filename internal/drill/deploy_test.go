//go:build unix

package drill

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

// Compose and kubectl render the files without an engine, and connectome must know every flag that they give it.
func TestDeployments(t *testing.T) {
	t.Parallel()
	for program, args := range map[string][]string{
		"docker-compose": {"--file=../../deploy/compose.yaml", "config"},
		"kubectl":        {"kustomize", "../../deploy/kubernetes"},
	} {
		t.Run(program, func(t *testing.T) {
			render := exec.Command(installed(t, program), args...)
			render.Env, render.Stderr = append(os.Environ(), "OWNER=1000:1000"), t.Output()
			commands := regexp.MustCompile(`- (coordinator|worker)(\s+- --\S+)+`).FindAllString(string(must(render.Output())), -1)
			if len(commands) < 2 {
				t.Fatalf("found only the commands %q", commands)
			}
			for _, command := range commands {
				words := strings.Fields(strings.ReplaceAll(command, "- ", ""))
				if self(t, "connectome", nil, append(words, "--help")...).start().wait() != 0 {
					t.Errorf("%v is refused", words)
				}
			}
		})
	}
}
