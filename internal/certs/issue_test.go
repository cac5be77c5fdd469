package certs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestEnsureLeavesKeysThatItDidNotMake(t *testing.T) {
	for _, name := range []string{"plain", "site [2]"} {
		dir := filepath.Join(t.TempDir(), name)
		key := keyPath(dir, string(Client))
		if err := os.Mkdir(dir, 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(key, []byte("the site's"), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Ensure(dir); err == nil || !strings.Contains(err.Error(), "holds client-key.pem but no ca.pem") {
			t.Errorf("%s: got %v", name, err)
		}
		if text, _ := os.ReadFile(key); string(text) != "the site's" {
			t.Errorf("%s: the key was replaced", name)
		}
	}
}
