package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/connectome/connectome/internal/atomicfile"
)

// Lifetime is how long the credentials that [Ensure] makes are valid.
const Lifetime = 10 * 365 * 24 * time.Hour

// Ensure makes the authorities and the credentials of every role in dir, unless it has a ca.pem. It reports whether it did.
func Ensure(dir string) (made bool, err error) {
	if exists(certificatePath(dir, serverAuthority)) {
		return false, nil
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return false, err
	}
	lock := flock.New(filepath.Join(dir, ".lock"))
	if err := lock.Lock(); err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if exists(certificatePath(dir, serverAuthority)) {
		return false, nil
	}
	if files, _ := fs.Glob(os.DirFS(dir), "*.pem"); len(files) > 0 {
		return false, fmt.Errorf("%s: holds %s but no ca.pem; add that, or name an empty folder", dir, files[0])
	}
	pairs := map[string]tls.Certificate{}
	for _, name := range []string{clientAuthority, serverAuthority} {
		template := &x509.Certificate{
			Subject: pkix.Name{CommonName: "connectome " + name + " " + rand.Text()[:8]},
			IsCA:    true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign,
		}
		if pairs[name], err = sign(template, nil, Lifetime); err != nil {
			return false, err
		}
	}
	for _, role := range []Role{Coordinator, Worker, Client, Etcd} {
		if err := issue(dir, pairs[role.authority()], role, nil, Lifetime); err != nil {
			return false, err
		}
	}
	if err := save(dir, clientAuthority, pairs[clientAuthority]); err != nil {
		return false, err
	}
	return true, save(dir, serverAuthority, pairs[serverAuthority]) // last, since it marks the folder as whole
}

// Issue writes new credentials for role into out, with the authorities' certificates and without their keys.
// The hosts are for programs that verify by name, such as etcd's members; loopback is always among them.
func Issue(dir, out string, role Role, hosts []string, lifetime time.Duration) error {
	authority, err := loadPair(dir, role.authority())
	if err != nil {
		return fmt.Errorf("only the folder with the authority's key can issue credentials: %w", err)
	}
	if path := keyPath(out, string(role)); exists(path) {
		return fmt.Errorf("%s: exists already; delete it first, or name another folder", path)
	}
	if err := os.MkdirAll(out, 0o700); err != nil {
		return err
	}
	trusted := []string{serverAuthority}
	if role == Coordinator {
		trusted = append(trusted, clientAuthority)
	}
	for _, name := range trusted {
		text, err := os.ReadFile(certificatePath(dir, name))
		if err != nil {
			return err
		}
		path := certificatePath(out, name)
		if present, err := os.ReadFile(path); err == nil && string(present) != string(text) {
			return fmt.Errorf("%s: belongs to another cluster; name another folder", path)
		}
		if err := write(path, text); err != nil {
			return err
		}
	}
	return issue(out, authority, role, hosts, lifetime)
}

func issue(dir string, authority tls.Certificate, role Role, hosts []string, lifetime time.Duration) error {
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: role.Name()},
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth},
	}
	if role != Client {
		template.ExtKeyUsage = append(template.ExtKeyUsage, x509.ExtKeyUsageServerAuth)
	}
	for _, host := range append([]string{role.Name(), "localhost", "127.0.0.1", "::1"}, hosts...) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	pair, err := sign(template, &authority, lifetime)
	if err != nil {
		return err
	}
	return save(dir, string(role), pair)
}

// sign makes a key and its certificate. With no authority, the key signs for itself.
func sign(template *x509.Certificate, authority *tls.Certificate, lifetime time.Duration) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	const clockSkew = 24 * time.Hour
	template.NotBefore, template.NotAfter = time.Now().Add(-clockSkew), time.Now().Add(lifetime)
	if authority == nil {
		authority = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, authority.Leaf, key.Public(), authority.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Leaf: leaf, PrivateKey: key}, err
}

func save(dir, name string, pair tls.Certificate) error {
	key, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		return err
	}
	if err := write(keyPath(dir, name), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})); err != nil {
		return err
	}
	return write(certificatePath(dir, name), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Leaf.Raw}))
}

func write(path string, text []byte) error {
	return atomicfile.Write(path, 0o600, func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist)
}
