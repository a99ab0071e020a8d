package data

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/tsbup/tsbup/apis/servicecatalog/v1beta1"
	"github.com/tsbup/tsbup/internal/data/driver"
	"github.com/tsbup/tsbup/internal/failure"
)

// Snapshot is a named copy of the data of some services.
type Snapshot struct {
	Name     string      `json:"name"`
	Services []string    `json:"services"`
	Created  metav1.Time `json:"created"`
}

var snapshotName = regexp.MustCompile(`^[\pL\d][\pL\d_.:/-]*$`)

// maxSnapshotName is in letters. As a count in snapshotName it would cost every run of tsbup two megabytes.
const maxSnapshotName = 63

func (s *service) snapshot(name string) *snapshot {
	if i := slices.IndexFunc(s.record.Snapshots, func(s snapshot) bool { return s.Name == name }); i >= 0 {
		return &s.record.Snapshots[i]
	}
	return nil
}

// Snapshots lists those of the namespace, oldest first.
func (c *Client) Snapshots(ctx context.Context) ([]Snapshot, error) {
	all, err := c.readServices(ctx)
	return snapshotsOf(all), err
}

// SnapshotsOf returns those that one instance is in.
func SnapshotsOf(instance *v1beta1.ServiceInstance) []Snapshot {
	s := &service{name: instance.Name, instance: instance}
	_ = s.readRecord() // What cannot be read has none.
	return snapshotsOf([]*service{s})
}

func snapshotsOf(all []*service) []Snapshot {
	list := []Snapshot{}
	for _, s := range all {
		for _, own := range s.record.Snapshots {
			i := slices.IndexFunc(list, func(other Snapshot) bool { return other.Name == own.Name })
			if i < 0 {
				i, list = len(list), append(list, Snapshot{Name: own.Name, Created: own.Created})
			}
			list[i].Services = append(list[i].Services, s.name)
		}
	}
	slices.SortFunc(list, func(a, b Snapshot) int { return cmp.Or(a.Created.Compare(b.Created.Time), cmp.Compare(a.Name, b.Name)) })
	return list
}

// Save copies the named services, or else those of the project that keep data. A name that is taken is refused, unless replace is set.
func (c *Client) Save(ctx context.Context, name string, wanted []string, replace bool) (saved Snapshot, err error) {
	if !snapshotName.MatchString(name) || utf8.RuneCountInString(name) > maxSnapshotName {
		return saved, failure.Usagef("%q cannot name a snapshot: use up to %d letters, digits and any of _.:/-, and start with a letter or digit", name, maxSnapshotName)
	}
	err = c.change(ctx, func(s *session, all []*service) error {
		picked, err := c.pickToSave(ctx, all, wanted)
		if err != nil {
			return err
		}
		if !replace && slices.ContainsFunc(all, func(of *service) bool { return of.snapshot(name) != nil }) {
			return failure.Hint(failure.Usagef("there is already a snapshot %q", name), "pick another name, or replace it with --force")
		}
		saved = Snapshot{Name: name, Services: names(picked), Created: metav1.Now()}
		made := newCopies(all)
		err = each(picked, func(of *service) error {
			copied := s.newName(of)
			made.set(of, place{Name: copied})
			return s.saveLive(ctx, of, copied)
		})
		if err != nil {
			return err
		}
		return each(all, func(of *service) error {
			old := of.takeSnapshot(name)
			if p, ok := made.of(of); ok {
				of.record.Snapshots = append(of.record.Snapshots, snapshot{name, saved.Created, p.Name, of.record.Live})
				s.keep(of, p.Name)
			} else if old == nil {
				return nil
			}
			return s.forget(ctx, of, old...)
		})
	})
	return saved, err
}

// takeSnapshot takes a snapshot off the record, and returns its copy if there is one.
func (s *service) takeSnapshot(name string) (copies []string) {
	if old := s.snapshot(name); old != nil {
		copies = []string{old.Copy}
	}
	s.record.Snapshots = filter(s.record.Snapshots, func(s snapshot) bool { return s.Name != name })
	return copies
}

func (c *Client) pickToSave(ctx context.Context, all []*service, wanted []string) ([]*service, error) {
	if err := c.refuseOnCopies(all); err != nil {
		return nil, err
	}
	picked, err := c.pick(all, wanted)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	var able []string
	err = each(picked, func(of *service) error {
		if !of.clones() {
			if err := c.examine(ctx, of, all); err != nil || len(wanted) == 0 && (!of.stores || of.isApp) {
				return err
			} else if err := c.checkReplaceable(ctx, of); err != nil {
				return err
			}
		}
		mu.Lock()
		defer mu.Unlock()
		able = append(able, of.name)
		return nil
	})
	picked = named(picked, able)
	if len(picked) == 0 {
		return nil, cmp.Or(err, failure.Usagef("none of the services keeps data to save"))
	}
	return picked, failure.Hint(err, "name the services that can be saved: %s", strings.Join(names(picked), " "))
}

func (s *session) saveLive(ctx context.Context, of *service, name string) error {
	if !of.clones() {
		if err := s.saveVolumes(ctx, of, name); err != nil {
			return err
		}
		return s.restart(ctx, of)
	}
	server, err := s.server(ctx, of)
	if err != nil {
		return err
	}
	return server.Clone(ctx, driver.Live, name)
}

// having returns the named services, or else all that are in a snapshot.
func (c *Client) having(all []*service, name string, wanted []string) ([]*service, error) {
	having := filter(all, func(of *service) bool { return of.snapshot(name) != nil })
	if len(having) == 0 {
		var known []string
		for _, s := range snapshotsOf(all) {
			known = append(known, s.Name)
		}
		return nil, failure.Hint(failure.Suggest(failure.Usagef("there is no snapshot %q in namespace %s", name, c.Namespace), name, known), "list them with: tsbup snapshot list")
	}
	for _, service := range wanted {
		if !slices.Contains(names(having), service) {
			return nil, failure.Usagef("snapshot %s has no service %q, only: %s", name, service, strings.Join(names(having), ", "))
		}
	}
	if len(wanted) > 0 {
		having = named(having, wanted)
	}
	return having, nil
}

// Restore replaces the data of the named services, or else of all in the snapshot. It returns their names.
func (c *Client) Restore(ctx context.Context, name string, wanted []string) (restored []string, err error) {
	err = c.change(ctx, func(s *session, all []*service) error {
		picked, err := c.having(all, name, wanted)
		if err == nil {
			err = cmp.Or(c.refuseOnCopies(all), c.checkAllReplaceable(ctx, picked, all))
		}
		if err != nil {
			return err
		}
		restored = names(picked)
		return s.replace(ctx, picked, func(of *service, staged string) (state, error) {
			saved := of.snapshot(name)
			return saved.State, s.stageCopy(ctx, of, saved.Copy, staged)
		})
	})
	return restored, err
}

// Delete removes a snapshot. It returns the names of its services.
func (c *Client) Delete(ctx context.Context, name string) (from []string, err error) {
	err = c.change(ctx, func(s *session, all []*service) error {
		picked, err := c.having(all, name, nil)
		if err != nil {
			return err
		}
		from = names(picked)
		return each(picked, func(of *service) error { return s.forget(ctx, of, of.takeSnapshot(name)...) })
	})
	return from, err
}
