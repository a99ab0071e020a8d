package serve

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tsbup/tsbup/internal/template/compose/podinit"
)

// NewPodInit returns the command that the init containers of a Compose service run.
func NewPodInit() *cobra.Command {
	return &cobra.Command{
		Use:    podinit.Launcher,
		Short:  "Prepare the volumes and files of a pod",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var plan podinit.Plan
			if err := json.Unmarshal([]byte(os.Getenv(podinit.PlanVariable)), &plan); err != nil {
				return fmt.Errorf("read %s: %w", podinit.PlanVariable, err)
			}
			return plan.Run(cmd.Context())
		},
	}
}
