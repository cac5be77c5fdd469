package rpc

import (
	"fmt"
	"net"
	"os"
)

// CheckAddress refuses anything but HOST:PORT.
func CheckAddress(address string) error {
	if _, port, err := net.SplitHostPort(address); err != nil || port == "" {
		return fmt.Errorf("%q is not an address such as 127.0.0.1:7460", address)
	}
	return nil
}

// Listen listens on address, and returns the address that other hosts are told: advertise, with the listener's port if
// it has none; or else the listener's own, with this host's name in place of "every interface".
func Listen(address, advertise string) (net.Listener, string, error) {
	if err := CheckAddress(address); err != nil {
		return nil, "", err
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, "", err
	}
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	switch {
	case CheckAddress(advertise) == nil:
		return listener, advertise, nil
	case advertise != "":
		host = advertise
	case net.ParseIP(host).IsUnspecified():
		if host, err = os.Hostname(); err != nil {
			_ = listener.Close()
			return nil, "", err
		}
	}
	return listener, net.JoinHostPort(host, port), nil
}
