package cli

import (
	"fmt"
	"os"
	"reflect"

	"github.com/alecthomas/kong"
	kongcompletion "github.com/jotaen/kong-completion"
	"github.com/posener/complete"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"One of ${enum}."`
}

func (*completionCommand) Help() string {
	return `Put your shell's line in ~/.bashrc, ~/.zshrc or ~/.config/fish/config.fish.

Examples:

    source <(connectome completion bash)
    source <(connectome completion zsh)
    connectome completion fish | source`
}

// Each script asks connectome about the line so far, and offers file names too. Those of kong-completion would take file
// names away in fish, and fail in a zsh that has not run compinit.
var completionScripts = map[string]string{
	"bash": `complete -o default -C connectome connectome`,
	"zsh": `(( $+functions[compdef] )) || { autoload -U compinit && compinit }
autoload -U bashcompinit && bashcompinit
complete -o default -C connectome connectome`,
	"fish": `complete -c connectome -a '(env COMP_LINE=(commandline -cp) connectome)'`,
}

func (c *completionCommand) Run(con *console) error {
	_, err := fmt.Fprintln(con.out, completionScripts[c.Shell])
	return err
}

// answerShell prints the words that may come next, if a shell is asking.
func answerShell(parser *kong.Kong) (asked bool, err error) {
	if os.Getenv("COMP_LINE") == "" {
		return false, nil
	}
	root, err := kongcompletion.Command(parser)
	if err == nil {
		predictWords(root, parser.Model.Node)
		complete.New(parser.Model.Name, root).Complete()
	}
	return true, err
}

// predictWords offers the values of each [wordFlag].
func predictWords(command complete.Command, node *kong.Node) {
	for _, flag := range node.Flags {
		if enum, ok := reflect.TypeAssert[interface{ words() []string }](flag.Target); ok {
			command.GlobalFlags["--"+flag.Name] = complete.PredictSet(enum.words()...)
		}
	}
	for _, child := range node.Children {
		predictWords(command.Sub[child.Name], child)
	}
}
