package templates_test

import (
	"testing"

	"github.com/tsbup/tsbup/internal/testing/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }

func TestScripts(t *testing.T) { clitest.Run(t) }
