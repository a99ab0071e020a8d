package main

import (
	"crypto/x509"
	"os"
	"runtime"
	"testing"
)

// The first use of the system's roots fixes them, so no other test of this package may have any.
func TestAnImageWithNoFileOfAuthoritiesStillTrustsThePublicOnes(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only on Linux, where the image runs, do the roots come from files")
	}
	t.Setenv("SSL_CERT_FILE", os.DevNull)
	t.Setenv("SSL_CERT_DIR", t.TempDir())
	if roots, err := x509.SystemCertPool(); err != nil || roots.Equal(x509.NewCertPool()) {
		t.Errorf("there are no roots; error %v", err)
	}
}
