package decode

import (
	"errors"

	"github.com/kwait/kwait/pkg/target"
)

const (
	// MaxInputBytes is the limit on all streams together.
	MaxInputBytes = 1 << 30
	maxObjects    = 200_000
	// These limits are on a document, or on each item if the document is a List. The API server takes no object
	// over 3 MiB, which as a CRD or a dashboard is under 200,000 values.
	maxDocumentBytes  = 16 << 20
	maxDocumentValues = 250_000
	// valuesPerDocument stands for the cost of starting the parser.
	valuesPerDocument = 10
)

var (
	// ErrInputTooLarge is the error for input past MaxInputBytes.
	ErrInputTooLarge = errors.New("the input is larger than 1 GiB in all; wait for it in several runs")
	// ErrAllowance is the error for input past Options.Allowance.
	ErrAllowance = errors.New("the allowance is used up")
)

// Allowance is what may still be read. Several reads in turn can share one.
type Allowance struct{ Objects, Values int }

// countValues estimates the values of a document before it is parsed, since the parser cannot be stopped and takes
// 200 bytes for each. It counts the punctuation that can start a value or a comment, also where that is only text.
func countValues(text []byte) (count int) {
	mayBeFlow := false
	for i, char := range text {
		switch char {
		case '[', '{':
			count, mayBeFlow = count+1, true
		case ':', '?':
			count++
		case ',':
			if mayBeFlow {
				count++
			}
		case '#':
			if i == 0 || text[i-1] != char {
				count++
			}
		case '-':
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				count++
			}
		}
	}
	return count
}

func documentTooLarge(source target.Source) error {
	return errorAt(source, "the document is larger than 16 MiB; give each object a document or a List item of its own")
}

func tooManyValues(source target.Source) error {
	return errorAt(source, "the document has more than 250,000 values, counted by its punctuation; "+
		"give each object a document or a List item of its own")
}

func tooManyObjects(source target.Source) error {
	return errorAt(source, "the input holds more than 200,000 objects; wait for them in several runs")
}
