// Package usage lets one error speak of flags to the command's user, and of fields to a Go program's author.
package usage

import (
	"errors"
	"strings"
)

// Words is the part of an error that differs between the two. Wrap it where it belongs in the message.
type Words struct{ Command, Go string }

func (w Words) Error() string { return w.Command }

// InGo gives the error with its Words in the terms of the library. It takes nil.
func InGo(err error) error {
	words, found := errors.AsType[Words](err)
	if !found {
		return err
	}
	return reworded{strings.Replace(err.Error(), words.Command, words.Go, 1), err}
}

type reworded struct {
	message string
	cause   error
}

func (r reworded) Error() string { return r.message }

func (r reworded) Unwrap() error { return r.cause }
