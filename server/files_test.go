package server_test

import (
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// saveFile writes a file, and makes the folders above it.
func saveFile[T string | []byte](path string, content T) {
	GinkgoHelper()
	Expect(os.MkdirAll(filepath.Dir(path), 0o700)).To(Succeed())
	Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
}

// folderOf returns a new folder with these files.
func folderOf[T string | []byte](files map[string]T) string {
	GinkgoHelper()
	dir := GinkgoT().TempDir()
	for name, content := range files {
		saveFile(filepath.Join(dir, name), content)
	}
	return dir
}

func tempFile(content string) string {
	GinkgoHelper()
	return filepath.Join(folderOf(map[string]string{"file.json": content}), "file.json")
}
