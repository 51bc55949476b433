package main

// snapshots times explain with and without snapshots.
func (b *bench) snapshots() error {
	args := append([]string{"--runtime", "local"}, b.submission...)
	with, without := b.warm("explain", args...), b.warm("explain", append([]string{"--no-snapshots"}, args...)...)
	b.row("`explain` with snapshots", "1.3 times", "%.1f s against %.1f s, %.2f times", with, without, with/without)
	return nil
}
