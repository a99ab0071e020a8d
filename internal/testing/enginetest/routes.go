package enginetest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/docker/docker/api/types/container"
	"github.com/docker/docker/api/types/filters"
	"github.com/docker/docker/api/types/registry"
	"github.com/docker/docker/api/types/volume"
	"github.com/docker/docker/pkg/stdcopy"
)

type execution struct {
	container.ExecOptions
	container string
	status    int
}

func (e *Engine) serveContainers(w http.ResponseWriter, r *http.Request, path string) {
	if path == "json" {
		filter, _ := filters.FromJSON(r.FormValue("filters"))
		list := []container.Summary{}
		for _, c := range e.containers {
			if filter.MatchKVList("label", c.Config.Labels) {
				list = append(list, container.Summary{ID: c.ID})
			}
		}
		reply(w, list)
		return
	}

	id, action, _ := strings.Cut(path, "/")
	i := slices.IndexFunc(e.containers, func(c *container.InspectResponse) bool { return c.ID == id })
	if i < 0 {
		http.NotFound(w, r)
		return
	}
	switch action {
	case "json":
		found := e.containers[i]
		if e.OnInspect != nil {
			e.OnInspect(found)
		}
		reply(w, found)
	case "logs":
		if r.FormValue("since") != "" { // Or the client would take an earlier boot's lines for this one's.
			delete(e.booting, id)
		}
		fmt.Fprint(w, e.BootLog)
	case "":
		e.change("remove", id, "volumes="+r.FormValue("v"))
		e.containers = slices.Delete(e.containers, i, i+1)
	case "start":
		e.change(action, id)
		e.Boot(e.containers[i])
	case "stop":
		e.change(action, id)
		e.containers[i].State.Running = false
	case "update":
		var update container.UpdateConfig
		_ = json.NewDecoder(r.Body).Decode(&update)
		e.containers[i].HostConfig.RestartPolicy = update.RestartPolicy
		e.change("update", id, "restart="+string(update.RestartPolicy.Name))
		reply(w, container.UpdateResponse{})
	case "archive":
		w.Header().Set("X-Docker-Container-Path-Stat", "e30=") // {}: every file exists.
	case "exec":
		run := &execution{container: id}
		_ = json.NewDecoder(r.Body).Decode(&run.ExecOptions)
		e.execs = append(e.execs, run)
		reply(w, container.ExecCreateResponse{ID: strconv.Itoa(len(e.execs) - 1)})
	}
}

func (e *Engine) serveExec(w http.ResponseWriter, r *http.Request, path string) {
	id, action, _ := strings.Cut(path, "/")
	i, _ := strconv.Atoi(id)
	run := e.execs[i]
	if action == "json" {
		reply(w, container.ExecInspect{ExitCode: run.status})
		return
	}

	_, _ = io.Copy(io.Discard, r.Body)
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	fmt.Fprint(conn, "HTTP/1.1 101 UPGRADED\r\nConnection: Upgrade\r\nUpgrade: tcp\r\n\r\n")
	var stdin []byte
	if run.AttachStdin {
		stdin, _ = io.ReadAll(buffered)
	}
	var output string
	if e.booting[run.container] {
		e.change("enter too early", run.container)
		output, run.status = "the node is still booting", 126
	} else {
		output, run.status = e.Exec(run.container, run.Cmd, stdin)
	}
	stream := stdcopy.Stdout
	if run.status != 0 {
		stream = stdcopy.Stderr
	}
	fmt.Fprint(stdcopy.NewStdWriter(conn, stream), output)
}

func (e *Engine) serveImages(w http.ResponseWriter, r *http.Request, path string) {
	switch name, action := path[:max(0, strings.LastIndex(path, "/"))], path[strings.LastIndex(path, "/")+1:]; action {
	case "json":
		if found, ok := e.Images[name]; ok {
			reply(w, found)
		} else if found, ok := e.Images[name+":latest"]; ok {
			reply(w, found)
		} else {
			http.NotFound(w, r)
		}
	case "get": // An archive is the image's name and ID.
		name = r.FormValue("names")
		e.change("save", name, r.FormValue("platform"))
		if slices.Contains(e.Unsavable, name) {
			http.Error(w, "content digest not found", http.StatusNotFound)
			return
		}
		fmt.Fprint(w, name, " ", e.Images[name].ID)
	case "create":
		separator := ":"
		if strings.HasPrefix(r.FormValue("tag"), "sha256:") {
			separator = "@"
		}
		name = strings.TrimPrefix(r.FormValue("fromImage"), "docker.io/library/") + separator + r.FormValue("tag")
		auth, _ := registry.DecodeAuthConfig(r.Header.Get(registry.AuthHeader))
		e.change("pull", name, auth.Username)
		if found, ok := e.Registry[name]; ok {
			e.Images[name] = found
		} else {
			fmt.Fprint(w, `{"errorDetail": {"message": "manifest unknown"}}`)
		}
	}
}

func (e *Engine) serveVolumes(w http.ResponseWriter, r *http.Request, name string) {
	if r.Method == http.MethodDelete {
		e.change("remove volume", name)
		delete(e.Volumes, name)
		return
	}
	var list volume.ListResponse
	for name, labels := range e.Volumes {
		list.Volumes = append(list.Volumes, &volume.Volume{Name: name, Labels: labels})
	}
	reply(w, list)
}
