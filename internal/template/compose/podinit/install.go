package podinit

import (
	"debug/elf"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// Launcher is the path of a script that runs the installed program, with [ProgramDir] as its
// LD_LIBRARY_PATH. The kernel passes a script's path on, so that is also the name of the command.
const Launcher = ProgramDir + "/prepare"

// ProgramDir is where a container mounts the folder that the program was installed in.
const ProgramDir = "/.tsbup/program"

// install copies this program to dir. One that links dynamically takes its loader and libraries along.
func install(dir string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	loader, err := loaderOf(self)
	if err != nil {
		return err
	}
	files, command := []string{self}, ProgramDir+"/"+filepath.Base(self)
	if loader != "" {
		libraries, _ := filepath.Glob(filepath.Join(os.Getenv("LD_LIBRARY_PATH"), "*.so*")) // The pattern is sound.
		files, command = append(libraries, self, loader), ProgramDir+"/"+filepath.Base(loader)+" "+command
	}
	for _, file := range files {
		if err := copyProgram(file, filepath.Join(dir, filepath.Base(file))); err != nil {
			return err
		}
	}
	return os.WriteFile(filepath.Join(dir, filepath.Base(Launcher)), []byte("#!"+command+"\n"), 0o755)
}

// loaderOf returns "" for a static program.
func loaderOf(program string) (string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return "", err
	}
	defer file.Close()
	section := file.Section(".interp")
	if section == nil {
		return "", nil
	}
	path, err := section.Data()
	return strings.TrimRight(string(path), "\x00"), err
}

func copyProgram(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o755)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
