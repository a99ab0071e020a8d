package session

import "strings"

// PluginCommand is what a user types to run tsbup as a kubectl plugin.
const PluginCommand = "kubectl service-catalog"

// AsInvoked rewrites the commands that text suggests for a user of the kubectl
// plugin, for whom a plain tsbup would act on another cluster.
func (s *Session) AsInvoked(text string) string {
	if !s.Plugin {
		return text
	}
	return strings.NewReplacer(": tsbup ", ": "+PluginCommand+" ", "  tsbup ", "  "+PluginCommand+" ").Replace(text)
}
