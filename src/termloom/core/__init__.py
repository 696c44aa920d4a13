"""Infrastructure that every package uses: errors, atomic files, the disk cache and worker processes."""
