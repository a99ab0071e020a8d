package connect

import (
	"strings"

	"github.com/tsbup/tsbup/internal/connect/forward"
)

// CopyPrefix starts the name of each Service that leads to a copy of a service's data.
const CopyPrefix = "tsbup-data-"

// Copies stand in for the live services.
type Copies struct {
	// Credentials replace those of the bindings, by name. A binding that is not among them is left out.
	Credentials map[string]map[string]string
	// Services maps those of the instances to their stand-ins, or to "" where there is none.
	Services map[string]string
	// App is set if the other web Services, which are on live data, may be reached too.
	App bool
}

// siteTarget returns where the NAME_URL of a site leads, if it gets one. C may be nil.
func (c *Copies) siteTarget(site forward.Target) (_ forward.Target, ok bool) {
	if c == nil {
		return site, true
	}
	standIn, isCopied := c.Services[site.Service]
	if !isCopied {
		return site, c.App
	}
	site.Service = standIn
	return site, standIn != ""
}

func (s *service) isCopy() bool { return strings.HasPrefix(s.name, CopyPrefix) }
