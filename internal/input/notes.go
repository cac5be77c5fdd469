package input

import "fmt"

// mostNotes keeps the notes on hundreds of files to a few lines.
const mostNotes = 12

// notes gathers what there is to say about the inputs, with one line for all the files that share a note.
type notes struct {
	texts []string
	about map[string][]string
}

func (n *notes) add(origin, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if n.about == nil {
		n.about = map[string][]string{}
	}
	if n.about[text] == nil {
		n.texts = append(n.texts, text)
	}
	n.about[text] = append(n.about[text], origin)
}

func (n *notes) tell(note func(string)) {
	for i, text := range n.texts {
		origins := n.about[text]
		switch {
		case origins[0] == "":
			note(text)
		case i == mostNotes:
			note("(more notes on single files are left out: inspect shows how each is read)")
		case i > mostNotes:
		case len(origins) == 1:
			note(origins[0] + ": " + text)
		default:
			note(fmt.Sprintf("%s and %d more: %s", origins[0], len(origins)-1, text))
		}
	}
}
