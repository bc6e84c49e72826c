// Package redact keeps the secrets in a cluster's text out of what kwait prints and saves.
//
// The errors of the API server, kubectl, Helm, Flux and Argo CD quote the objects that they were given, and a Secret or
// a chart's value may be in any of those. So [Text] drops every quoted object, and keeps the words around it. Outside
// an object it knows a credential only by its form, such as the password of a URL. docs/secrets.md lists the forms.
//
// The feed applies [Object] and [Error] to all that it reads, so other packages need no call of their own, unless they
// unpack text from elsewhere, or print what a goal or a rule found in the [Original] of an object.
package redact

import "strings"

// maskFunc gives what stands in place of a secret value. The name is that of the credential, or empty if it has none.
type maskFunc func(name, value string) string

func stars(_, _ string) string { return "***" }

// Text gives a message from the cluster without the objects that it quotes, and without credentials. Call it before
// the message is cut or put on one line. A second call changes nothing.
func Text(message string) string { return maskCredentials(dropQuotedObjects(message), stars) }

// Credentials masks credentials, but keeps quoted objects. It is for a container's log, which may be all JSON.
func Credentials(log string) string { return maskCredentials(log, stars) }

// Error gives an error whose text is redacted, and in which errors.Is and errors.As find the same.
func Error(err error) error { return reword(err, Text) }

// AddressError masks the credentials in an error about addresses that the user gave. Such an address may lack the
// scheme by which [Credentials] knows a URL.
func AddressError(err error, addresses []string) error {
	return reword(err, func(message string) string {
		for _, address := range addresses {
			if user := address[:strings.LastIndex(address, "@")+1]; user != "" && !strings.Contains(user, "://") {
				message = strings.ReplaceAll(message, user, strings.TrimPrefix(Credentials("https://"+user), "https://"))
			}
		}
		return Credentials(message)
	})
}

func reword(err error, redact func(message string) string) error {
	if err == nil {
		return nil
	}
	if message := redact(err.Error()); message != err.Error() {
		return &redactedError{message: message, cause: err}
	}
	return err
}

type redactedError struct {
	message string
	cause   error
}

func (e *redactedError) Error() string { return e.message }

func (e *redactedError) Unwrap() error { return e.cause }
