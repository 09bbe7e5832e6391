// Package input reads users' files and reports what is wrong with them.
package input

import (
	"errors"
	"fmt"
)

// Place is where a value came from: a file and line, or a flag.
type Place struct {
	File string `json:"file,omitempty"`
	Line int    `json:"line,omitempty"`
}

func (p Place) String() string {
	if p.Line > 0 {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	return p.File
}

// Label returns text after the place, if there is one.
func (p Place) Label(text string) string {
	if p.File == "" {
		return text
	}
	return p.String() + ": " + text
}

// Errorf reports bad input at p. The message should give the cause and the fix, on one line.
func (p Place) Errorf(format string, args ...any) error {
	return &Error{Place: p, Err: fmt.Errorf(format, args...)}
}

// Error is a fault in what the user supplied, as opposed to a failure of the run.
type Error struct {
	Place Place
	Err   error
}

func (e *Error) Error() string { return WithoutCredentials(e.Place.Label(e.Err.Error())) }

func (e *Error) Unwrap() error { return e.Err }

// Errorf reports bad input that has no one place.
func Errorf(format string, args ...any) error { return Place{}.Errorf(format, args...) }

// IsError reports whether err is, or wraps, an [Error].
func IsError(err error) bool {
	_, ok := errors.AsType[*Error](err)
	return ok
}

// HTTPHeaders is the message for a reply that was saved with its headers.
const HTTPHeaders = "starts with HTTP headers; remove them, or fetch it again with curl without -i"
