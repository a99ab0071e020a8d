package data

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"github.com/tsbup/tsbup/internal/connect"
	"github.com/tsbup/tsbup/internal/data/driver"
)

// outputDelay bounds the wait for a process that a command has left behind with its output open.
const outputDelay = 2 * time.Second

// runCommand runs a line of the project file as "tsbup exec" would.
func (s *session) runCommand(ctx context.Context, line string, on *copies) error {
	connection, err := s.connect(ctx, on, false)
	if err != nil {
		return err
	}
	defer connection.Close()
	dir, err := os.MkdirTemp("", "tsbup-setup-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	kubeconfig := filepath.Join(dir, "kubeconfig")
	if err := clientcmd.WriteToFile(s.kubeconfig(), kubeconfig); err != nil {
		return fmt.Errorf("write a kubeconfig for it: %w", err)
	}

	var output driver.Tail
	cmd := shellCommand(ctx, line)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = filepath.Dir(s.Project.Path), &output, &output, outputDelay
	cmd.Env = append(cmd.Environ(), "KUBECONFIG="+kubeconfig, "TSBUP_CONTEXT="+contextName, "TSBUP_NAMESPACE="+s.Namespace, "TSBUP_FILE="+s.Project.Path, CopiesVariable+"=", holderVariable+"="+holder())
	for name, value := range connection.Variables {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if err := cmd.Run(); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return withOutput(err, output.String())
	}
	ctx, cancel := context.WithTimeout(ctx, podTimeout)
	defer cancel()
	return connection.Drain(ctx)
}

// connect opens forwards to copies, or without any to the live services. App adds the addresses of the app, which is on live data.
func (c *Client) connect(ctx context.Context, on *copies, app bool) (*connect.Connection, error) {
	opts := connect.Options{Config: c.Config, Namespace: c.Namespace, Catalog: c.catalog, Project: c.Project, Warn: c.Warn}
	if on == nil {
		return connect.Open(ctx, opts)
	}
	var err error
	if opts.Copies, err = on.forConnect(app); err != nil {
		return nil, err
	}
	connection, err := connect.Open(ctx, opts)
	if err == nil {
		connection.Variables[CopiesVariable] = on.String()
	}
	return connection, err
}

const contextName = "tsbup-setup"

func (c *Client) kubeconfig() clientcmdapi.Config {
	r := c.Config
	return clientcmdapi.Config{
		CurrentContext: contextName,
		Contexts:       map[string]*clientcmdapi.Context{contextName: {Cluster: contextName, AuthInfo: contextName, Namespace: c.Namespace}},
		Clusters: map[string]*clientcmdapi.Cluster{contextName: {
			Server: r.Host, TLSServerName: r.ServerName, InsecureSkipTLSVerify: r.Insecure, CertificateAuthority: r.CAFile, CertificateAuthorityData: r.CAData,
		}},
		AuthInfos: map[string]*clientcmdapi.AuthInfo{contextName: {
			ClientCertificate: r.CertFile, ClientCertificateData: r.CertData, ClientKey: r.KeyFile, ClientKeyData: r.KeyData,
			Token: r.BearerToken, TokenFile: r.BearerTokenFile, Username: r.Username, Password: r.Password, AuthProvider: r.AuthProvider, Exec: r.ExecProvider,
			Impersonate: r.Impersonate.UserName, ImpersonateUID: r.Impersonate.UID, ImpersonateGroups: r.Impersonate.Groups, ImpersonateUserExtra: r.Impersonate.Extra,
		}},
	}
}
