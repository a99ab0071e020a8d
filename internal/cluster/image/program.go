package image

import (
	"bytes"
	"compress/gzip"
	"context"
	"debug/elf"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/tsbup/tsbup/internal/failure"
)

const (
	module      = "github.com/tsbup/tsbup"
	mainPackage = module + "/cmd/tsbup"
)

// program returns the files that make up tsbup on linux/arch, from the first source that has them.
func program(ctx context.Context, arch string) ([]file, error) {
	if binary := os.Getenv("TSBUP_BINARY"); binary != "" {
		return executable(ctx, binary)
	}
	if IsRunning(arch) {
		// Unlike its path, this still names the running file after an upgrade has replaced it.
		return executable(ctx, fmt.Sprintf("/proc/%s/exe", processID()))
	}
	if files, ok := unpacked(embedded, arch); ok {
		return files, nil
	}
	binary, err := compile(ctx, arch)
	if err != nil {
		return nil, failure.Hint(err, "install Go (https://go.dev/dl/), or a release of tsbup, which carries its Linux build; "+
			"or set TSBUP_BINARY to the result of: CGO_ENABLED=0 GOOS=linux GOARCH=%s go build %s", arch, mainPackage)
	}
	return executable(ctx, binary)
}

// IsRunning reports whether this program is the one that the image for arch holds, so that [New] has nothing to compile.
// It is another when bootstrap is used as a library.
func IsRunning(arch string) bool {
	info, ok := debug.ReadBuildInfo()
	return ok && info.Path == mainPackage && runtime.GOOS == "linux" && runtime.GOARCH == arch
}

// processID is "self" in a form that means the same to a child process.
func processID() string {
	if id, err := os.Readlink("/proc/self"); err == nil {
		return id
	}
	return "self"
}

// unpacked returns the binary that a release build carries for arch.
func unpacked(files fs.FS, arch string) ([]file, bool) {
	packed, err := fs.ReadFile(files, "embedded/tsbup-linux-"+arch+".gz")
	if err != nil {
		return nil, false
	}
	unpack := sync.OnceValues(func() ([]byte, error) {
		r, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			return nil, err
		}
		return io.ReadAll(r)
	})
	return []file{{entrypoint, digest(packed), func() (io.ReadCloser, int64, error) { return inMemory(unpack()) }}}, true
}

// executable returns a Linux program and, if it links dynamically, its loader and libraries.
func executable(ctx context.Context, binary string) ([]file, error) {
	program, err := elf.Open(binary)
	if err != nil {
		return nil, fmt.Errorf("read %s as a Linux program: %w", binary, err)
	}
	defer program.Close()

	// Go's build ID includes a hash of the content, and takes no time to read.
	main := file{entrypoint, section(program, ".note.go.buildid"), func() (io.ReadCloser, int64, error) { return onDisk(binary) }}
	if !strings.Contains(main.id, "/") {
		if main, err = hostFile(entrypoint, binary); err != nil {
			return nil, err
		}
	}
	loader := strings.TrimRight(section(program, ".interp"), "\x00")
	if loader == "" {
		return []file{main}, nil
	}
	shared, err := libraries(ctx, loader, binary)
	return append([]file{main}, shared...), err
}

func section(program *elf.File, name string) string {
	if s := program.Section(name); s != nil {
		data, _ := s.Data()
		return string(data)
	}
	return ""
}

// libraries asks the loader what it would load, as ldd does.
func libraries(ctx context.Context, loader, binary string) ([]file, error) {
	out, err := exec.CommandContext(ctx, loader, "--list", binary).Output()
	if err != nil {
		return nil, fmt.Errorf("list the libraries of %s: %w", binary, err)
	}
	first, err := hostFile(loader, loader)
	if err != nil {
		return nil, err
	}
	files := []file{first}
	for _, match := range regexp.MustCompile(`(?m)^\s*([^/\s]+) => (/.*) \(0x`).FindAllStringSubmatch(string(out), -1) {
		library, err := hostFile(path.Join(libraryDir, match[1]), match[2])
		if err != nil {
			return nil, err
		}
		files = append(files, library)
	}
	return files, nil
}
