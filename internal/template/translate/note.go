package translate

import (
	"fmt"
	"strings"
)

// Note is a remark on an object. It quotes names, and never the data of an object.
type Note struct {
	// Object is Kind/name, as the template has it; empty for the template as a whole.
	Object  string `json:"object,omitempty"`
	Message string `json:"message"`
	// Hint is the user's way forward.
	Hint string `json:"hint,omitempty"`
}

// String returns the note on one line.
func (n Note) String() string {
	text := n.Message
	if n.Object != "" {
		text = n.Object + ": " + text
	}
	if n.Hint != "" {
		text += "; " + n.Hint
	}
	return text
}

// These bound the notes and the problems of one template, which its class carries.
const (
	maxNotes      = 200
	maxNoteLength = 1000
)

// note records something that the user should know of the current object.
func (t *translator) note(format string, args ...any) {
	t.advise(fmt.Sprintf(format, args...), "")
}

// advise is note with a way forward.
func (t *translator) advise(message, hint string) { t.record(&t.Notes, message, hint) }

// problem records why the current object cannot run.
func (t *translator) problem(message, hint string) { t.record(&t.Problems, message, hint) }

func (t *translator) record(notes *[]Note, message, hint string) {
	note := Note{Object: clipped(t.current), Message: clipped(message), Hint: clipped(hint)}
	switch {
	case t.reported[note] || len(*notes) > maxNotes:
		return
	case len(*notes) == maxNotes:
		note = Note{Message: fmt.Sprintf("only the first %d are listed", maxNotes)}
	}
	t.reported[note] = true
	*notes = append(*notes, note)
}

func clipped(text string) string {
	if len(text) <= maxNoteLength {
		return text
	}
	return strings.ToValidUTF8(text[:maxNoteLength], "") + "…"
}
