// Package manual has only tests, which hold the README and the docs to the code. The scripts named guide-* in
// test/e2e run the manual's commands.
package manual
