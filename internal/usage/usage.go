// Package usage lets one error speak of flags to the command's user, and of fields to a Go program's author.
package usage

import (
	"errors"
	"strings"
)

// Error is the part of an error that differs between the two. Wrap it where it belongs in the message.
type Error struct{ Command, Go string }

func (e Error) Error() string { return e.Command }

// InGo gives the error with that part in the terms of the library. It takes nil.
func InGo(err error) error {
	words, found := errors.AsType[Error](err)
	if !found {
		return err
	}
	return rewordedError{strings.Replace(err.Error(), words.Command, words.Go, 1), err}
}

type rewordedError struct {
	message string
	cause   error
}

func (r rewordedError) Error() string { return r.message }

func (r rewordedError) Unwrap() error { return r.cause }
