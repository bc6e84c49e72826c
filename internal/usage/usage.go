// Package usage lets one error speak of flags to the command's user, and of fields to a Go program's author.
package usage

import (
	"errors"
	"strings"
)

// Error is the part of a message that differs between the command and the library. Wrap it where it belongs in the
// message.
type Error struct{ Command, Go string }

func (e Error) Error() string { return e.Command }

// InGo rewords an error for a user of the library. It returns nil, or an error with no Error in it, unchanged.
func InGo(err error) error {
	part, found := errors.AsType[Error](err)
	if !found {
		return err
	}
	return rewordedError{strings.Replace(err.Error(), part.Command, part.Go, 1), err}
}

type rewordedError struct {
	message string
	cause   error
}

func (r rewordedError) Error() string { return r.message }

func (r rewordedError) Unwrap() error { return r.cause }
