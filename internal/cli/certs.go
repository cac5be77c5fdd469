package cli

import (
	"fmt"
	"time"

	"github.com/connectome/connectome/internal/certs"
)

type certsCommand struct {
	certsFlag
	Init  certsInit  `cmd:"" help:"Make the authorities and every role's credentials, as the first coordinator would."`
	Issue certsIssue `cmd:"" help:"Write one role's credentials into a folder, for another host or user."`
}

func (*certsCommand) Help() string {
	return `Examples:

    connectome certs issue client -o for-colleague
    connectome certs issue etcd --host etcd1 --host etcd2 --host etcd3 -o etcd-certs`
}

type certsInit struct{}

func (*certsInit) Run(con *console, p *certsCommand) error {
	dir, err := certs.Dir(p.Certs)
	if err != nil {
		return err
	}
	if _, err := certs.Ensure(dir); err != nil {
		return err
	}
	fmt.Fprintln(con.out, dir)
	return nil
}

type certsIssue struct {
	Role   certs.Role `arg:"" enum:"client,worker,coordinator,etcd" help:"One of ${enum}."`
	Output string     `short:"o" required:"" help:"Folder to write, which its user names with --certs." placeholder:"DIR"`
	Host   []string   `help:"A name or IP address to certify, for etcd's members and other programs that verify by host. Repeatable." placeholder:"HOST"`
	Valid  span       `default:"730d" help:"How long the credentials last."`
}

func (i *certsIssue) Run(con *console, p *certsCommand) error {
	dir, err := certs.Dir(p.Certs)
	if err != nil {
		return err
	}
	if made, err := certs.Ensure(dir); err != nil {
		return err
	} else if made {
		fmt.Fprintln(con.err, "Made a new cluster's authorities in", dir)
	}
	return certs.Issue(dir, i.Output, i.Role, i.Host, time.Duration(i.Valid))
}
