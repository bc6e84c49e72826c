package rbac

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Account is a service account. The zero value is none.
type Account struct{ Namespace, Name string }

// YAML writes each role under that name, followed by its binding if there is an account.
func YAML(roles []Role, name string, account Account) string {
	var documents []string
	for _, role := range roles {
		kind, namespace := "ClusterRole", ""
		if role.Namespace != "" {
			kind, namespace = "Role", "  namespace: "+quote(role.Namespace)+"\n"
		}
		header := func(kind string) string {
			return "apiVersion: rbac.authorization.k8s.io/v1\nkind: " + kind + "\nmetadata:\n  name: " + quote(name) + "\n" + namespace
		}
		var rules strings.Builder
		for i, rule := range role.Rules {
			if rule.Diagnosis {
				rules.WriteString("# diagnosis only: " + rule.Purpose + "\n")
			} else if i == 0 || rule.Purpose != role.Rules[i-1].Purpose {
				rules.WriteString("# needed: " + rule.Purpose + "\n")
			}
			writeRule(&rules, rule)
		}
		documents = append(documents, header(kind)+"rules:\n"+rules.String())
		if account != (Account{}) {
			documents = append(documents, header(kind+"Binding")+fmt.Sprintf(
				"roleRef: {apiGroup: rbac.authorization.k8s.io, kind: %s, name: %s}\nsubjects:\n- {kind: ServiceAccount, namespace: %s, name: %s}\n",
				kind, quote(name), quote(account.Namespace), quote(account.Name)))
		}
	}
	return strings.Join(documents, "---\n")
}

func writeRule(text *strings.Builder, rule Rule) {
	fmt.Fprintf(text, "- apiGroups: %s\n  resources: %s\n", list(rule.Resource.Group), list(rule.Resource.Resource))
	if len(rule.Names) > 0 {
		fmt.Fprintf(text, "  resourceNames: %s\n", list(rule.Names...))
	}
	fmt.Fprintf(text, "  verbs: %s\n", list(rule.Verbs...))
}

func list(items ...string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// quote leaves bare only what YAML reads as that text. It escapes # because a CI
// runner obeys "##[" anywhere in a line.
func quote(text string) string {
	bare := text != "" && text[0] >= 'a' && text[0] <= 'z' && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz0123456789-./") == ""
	if bare && !slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, text) {
		return text
	}
	return strings.ReplaceAll(strconv.QuoteToASCII(text), "#", `\x23`)
}
