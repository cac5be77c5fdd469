// Package certs makes and reads the credentials of a cluster, and verifies peers by authority and role.
//
// A folder holds ROLE.pem and ROLE-key.pem for some roles, and two authorities. ca.pem vouches for coordinators, workers
// and etcd, and client-ca.pem for clients: so an etcd that trusts ca.pem admits no client, however it is set up.
package certs

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Role is what a certificate may do.
type Role string

// The roles.
const (
	Coordinator Role = "coordinator"
	Worker      Role = "worker"
	Client      Role = "client"
	Etcd        Role = "etcd"
)

// Name is the common name, or an organizational unit, of the role's certificates.
func (r Role) Name() string { return "connectome-" + string(r) }

// In reports whether certificate has the role.
func (r Role) In(certificate *x509.Certificate) bool {
	return certificate.Subject.CommonName == r.Name() || slices.Contains(certificate.Subject.OrganizationalUnit, r.Name())
}

const (
	serverAuthority = "ca"
	clientAuthority = "client-ca"
)

func (r Role) authority() string {
	if r == Client {
		return clientAuthority
	}
	return serverAuthority
}

func certificatePath(dir, name string) string { return filepath.Join(dir, name+".pem") }
func keyPath(dir, name string) string         { return filepath.Join(dir, name+"-key.pem") }

// Dir returns asked or, if that is empty, the user's own folder of credentials.
func Dir(asked string) (string, error) {
	if asked != "" {
		return asked, nil
	}
	config, err := os.UserConfigDir()
	if err != nil {
		return "", fmt.Errorf("%w; name a folder of credentials with --certs", err)
	}
	return filepath.Join(config, "connectome", "certs"), nil
}

// Identity is one role's credentials.
type Identity struct {
	dir         string
	certificate tls.Certificate
	servers     *x509.CertPool
}

// Load reads the credentials of role from dir, or from the user's own folder if dir is empty.
func Load(dir string, role Role) (*Identity, error) {
	dir, err := Dir(dir)
	if err != nil {
		return nil, err
	}
	id := &Identity{dir: dir}
	if id.servers, err = Pool(certificatePath(dir, serverAuthority)); err == nil {
		id.certificate, err = loadPair(dir, string(role))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("no credentials for a %s: %w; the first coordinator makes them, and `connectome certs issue %[1]s` makes a set for another host or user", role, err)
	} else if err != nil {
		return nil, err
	}
	if !role.In(id.certificate.Leaf) {
		return nil, fmt.Errorf("%s: neither the common name nor an organizational unit is %s", certificatePath(dir, string(role)), role.Name())
	}
	return id, nil
}

func loadPair(dir, name string) (tls.Certificate, error) {
	path := certificatePath(dir, name)
	pair, err := tls.LoadX509KeyPair(path, keyPath(dir, name))
	if _, named := errors.AsType[*fs.PathError](err); err != nil && !named {
		return pair, fmt.Errorf("%s: %w", path, err)
	}
	if err == nil && time.Now().After(pair.Leaf.NotAfter) {
		return pair, fmt.Errorf("%s: expired on %s", path, pair.Leaf.NotAfter.Format(time.DateOnly))
	}
	return pair, err
}

// Pool reads the authorities in some PEM files.
func Pool(paths ...string) (*x509.CertPool, error) {
	pool := x509.NewCertPool()
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if !pool.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s: holds no certificate in PEM", path)
		}
	}
	return pool, nil
}

// ServerConfig admits peers that have one of the roles.
func (id *Identity) ServerConfig(admitted ...Role) (*tls.Config, error) {
	var authorities []string
	for _, role := range admitted {
		authorities = append(authorities, certificatePath(id.dir, role.authority()))
	}
	pool, err := Pool(authorities...)
	return &tls.Config{
		MinVersion:       tls.VersionTLS13,
		Certificates:     []tls.Certificate{id.certificate},
		ClientAuth:       tls.RequireAndVerifyClientCert,
		ClientCAs:        pool,
		VerifyConnection: func(c tls.ConnectionState) error { return CheckRole(c.PeerCertificates[0], admitted...) },
	}, err
}

// ClientConfig trusts a server that has one of the roles, at whatever host: a scheduler picks those.
func (id *Identity) ClientConfig(trusted ...Role) *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS13,
		// Always offered, so that a server that does not know its authority says so.
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &id.certificate, nil },
		InsecureSkipVerify:   true, // VerifyConnection checks the chain, and the role in the host's place
		VerifyConnection: func(c tls.ConnectionState) error {
			options := x509.VerifyOptions{Roots: id.servers, Intermediates: x509.NewCertPool()}
			for _, intermediate := range c.PeerCertificates[1:] {
				options.Intermediates.AddCert(intermediate)
			}
			if _, err := c.PeerCertificates[0].Verify(options); err != nil {
				return fmt.Errorf("%s does not vouch for the server: %w", certificatePath(id.dir, serverAuthority), err)
			}
			return CheckRole(c.PeerCertificates[0], trusted...)
		},
	}
}

// CheckRole refuses a certificate that has none of the roles.
func CheckRole(certificate *x509.Certificate, roles ...Role) error {
	if slices.ContainsFunc(roles, func(r Role) bool { return r.In(certificate) }) {
		return nil
	}
	return fmt.Errorf("the certificate of %q has none of the roles %v", certificate.Subject.CommonName, roles)
}
