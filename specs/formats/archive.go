//go:build unix

package formats

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// An archive keeps modes and empty folders, which git does not, and no checkout changes its line ends.
const archiveName = "files.tar.gz"

// Pack stores the device and the server in a fixture, with no owners and no times.
func Pack(fixture string) error {
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	archive := tar.NewWriter(zipped)
	add := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSocket != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), Typeflag: tar.TypeDir}
		if entry.IsDir() {
			return archive.WriteHeader(header)
		}
		data, err := os.ReadFile(filepath.Join(Root, name))
		header.Typeflag, header.Size = tar.TypeReg, int64(len(data))
		if err = errors.Join(err, archive.WriteHeader(header)); err == nil {
			_, err = archive.Write(data)
		}
		return err
	}
	root := os.DirFS(Root)
	return errors.Join(fs.WalkDir(root, "device", add), fs.WalkDir(root, "server", add), archive.Close(), zipped.Close(),
		os.WriteFile(filepath.Join(fixture, archiveName), packed.Bytes(), 0o644))
}

// Unpack puts a fixture's files at Root, as they were stored, in place of any earlier ones.
func Unpack(fixture string) error {
	if err := errors.Join(os.RemoveAll(NewDevice().Dir), os.RemoveAll(NewServer().Dir)); err != nil {
		return err
	}
	packed, err := os.ReadFile(filepath.Join(fixture, archiveName))
	if err != nil {
		return err
	}
	zipped, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return err
	}
	for archive := tar.NewReader(zipped); err == nil; {
		if err = extract(archive); errors.Is(err, io.EOF) {
			return nil
		}
	}
	return err
}

func extract(archive *tar.Reader) error {
	header, err := archive.Next()
	if err != nil {
		return err
	}
	if !filepath.IsLocal(header.Name) {
		return fmt.Errorf("%s is outside the fixture", header.Name)
	}
	path, mode := filepath.Join(Root, header.Name), fs.FileMode(header.Mode)
	if header.Typeflag == tar.TypeDir {
		return os.Mkdir(path, mode)
	}
	data, err := io.ReadAll(archive)
	return errors.Join(err, os.WriteFile(path, data, mode))
}
