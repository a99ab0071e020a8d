package child

import "os"

func passedSignals() []os.Signal { return []os.Signal{os.Interrupt} }

// sentToChildToo is always true: Windows sends Ctrl-C to every process of the console.
func sentToChildToo(os.Signal) bool { return true }
