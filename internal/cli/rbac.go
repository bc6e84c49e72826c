package cli

import "github.com/spf13/cobra"

func newRBACCommand(streams) *cobra.Command {
	return &cobra.Command{Use: "rbac"}
}
