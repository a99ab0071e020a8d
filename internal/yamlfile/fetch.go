package yamlfile

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tsbup/tsbup/internal/failure"
)

const downloadTimeout = 30 * time.Second

// Shown returns the name of a source in messages. That of a URL has no user and no query, where a token may be.
func Shown(source string) string {
	if address, err := url.Parse(source); err == nil && strings.Contains(source, "://") {
		return address.Scheme + "://" + address.Host + address.Path
	}
	return source
}

// Fetch downloads the file at an HTTP address. What says what it should be, such as "template".
func Fetch(ctx context.Context, address, what string) (File, error) {
	shown := Shown(address)
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return File{}, failure.Usagef("fetch %s: %w", shown, errors.Unwrap(err))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return File{}, fmt.Errorf("fetch %s: %w", shown, errors.Unwrap(err))
	}
	defer response.Body.Close()
	switch {
	case response.StatusCode != http.StatusOK:
		return File{}, failure.Usagef("fetch %s: %s", shown, response.Status)
	case strings.HasPrefix(response.Header.Get("Content-Type"), "text/html"):
		return File{}, failure.Hint(failure.Usagef("%s is a web page, not a %s", shown, what), "use the address of the raw file")
	}
	return Read(shown, response.Body)
}
