package cli

import (
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
)

// helmVariables returns the flag for each variable in which Helm hands its own connection settings to a plugin.
// Helm takes its flags, such as -n and --kube-context, off the command line. It passes --kubeconfig as KUBECONFIG.
var helmVariables = map[string]string{
	"HELM_NAMESPACE":                    "namespace",
	"HELM_KUBECONTEXT":                  "context",
	"HELM_KUBEAPISERVER":                "server",
	"HELM_KUBETOKEN":                    "token",
	"HELM_KUBEASUSER":                   "as",
	"HELM_KUBEASGROUPS":                 "as-group",
	"HELM_KUBECAFILE":                   "certificate-authority",
	"HELM_KUBETLS_SERVER_NAME":          "tls-server-name",
	"HELM_KUBEINSECURE_SKIP_TLS_VERIFY": "insecure-skip-tls-verify",
}

// makeHelmPlugin turns the root command into "helm kwait RELEASE...", which reads the cluster that Helm would.
func makeHelmPlugin(root *cobra.Command) {
	root.Annotations = map[string]string{cobra.CommandDisplayNameAnnotation: "helm kwait"}
	root.Use = "kwait RELEASE..."
	root.Long = "Wait until Helm releases are ready, and say why when they are not.\n" +
		"Helm's own flags, such as -n and --kube-context, choose the namespace and the cluster."
	root.Example = "  helm upgrade shop ./chart -n shop && helm kwait shop -n shop\n" +
		"  helm kwait shop cart --timeout 10m"

	// A release may be named rbac or version, and running that command instead would exit with 0.
	root.ResetCommands()
	root.CompletionOptions.DisableDefaultCmd = true

	flags := root.Flags()
	for variable, name := range helmVariables {
		values := []string{os.Getenv(variable)}
		if name == "as-group" {
			values = strings.Split(values[0], ",")
		}
		for _, value := range values {
			if value != "" {
				_ = flags.Lookup(name).Value.Set(value) // Only the one boolean can fail, and it then stays false.
			}
		}
	}
	delete(flags.Lookup("context").Annotations, groupAnnotation)
	flags.Lookup("context").Hidden = true

	root.ValidArgsFunction, _ = root.GetFlagCompletionFunc("helm")
	wait := root.RunE
	root.RunE = func(command *cobra.Command, releases []string) error {
		// Helm has already chosen the namespace, from the context that it knows of.
		if flags.Changed("context") {
			return errors.New("helm kwait takes the context from Helm; write --kube-context in place of --context")
		}
		if len(releases) == 0 && flags.NFlag() == 0 {
			return errors.New("nothing to wait for; name a release, as in helm kwait shop")
		}
		for _, release := range releases {
			if err := flags.Set("helm", release); err != nil {
				return err
			}
		}
		return wait(command, nil)
	}
}
