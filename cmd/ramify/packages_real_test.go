//go:build real && linux

// These tests look at what .ci/release has built and installed, so run that.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"debug/buildinfo"
	"debug/elf"
	"debug/macho"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const checkout = "../.."

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func contains(t *testing.T, name, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%s lacks %q:\n%.2000s", name, want, text)
		}
	}
}

// builtVersion returns the version of the packages in dist.
func builtVersion(t *testing.T) string {
	t.Helper()
	var built struct{ Version string }
	data, err := os.ReadFile(checkout + "/dist/metadata.json")
	if err = errors.Join(err, json.Unmarshal(data, &built)); err != nil {
		t.Fatalf("run .ci/release: %v", err)
	}
	return built.Version
}

func platforms() []string {
	if os.Getenv("RAMIFY_LINUX_AMD64_ONLY") != "" {
		return []string{"linux_amd64"}
	}
	return []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64"}
}

// untar returns the plain files of an archive, which must all be under top, and fit for any user.
func untar(t *testing.T, r io.Reader, top string) map[string]string {
	t.Helper()
	files := map[string]string{}
	for archive := tar.NewReader(r); ; {
		h, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return files
		case err != nil:
			t.Fatal(err)
		case h.Typeflag != tar.TypeReg:
			continue
		}
		name, inside := strings.CutPrefix(h.Name, top)
		mode := int64(0o644)
		if name == "ramify" || name == "bin/ramify" {
			mode = 0o755
		}
		if !inside || h.Mode != mode || h.Uid != 0 {
			t.Errorf("%s has mode %o and owner %d; want it under %s, with mode %o and owner 0", h.Name, h.Mode, h.Uid, top, mode)
		}
		files[name] = string(must(io.ReadAll(archive)))
	}
}

func checkDocs(t *testing.T, files map[string]string, dir string) {
	t.Helper()
	for _, path := range append(must(filepath.Glob(checkout+"/docs/*")), checkout+"/README.md") {
		if name := dir + strings.TrimPrefix(path, checkout+"/"); files[name] == "" {
			t.Errorf("%s is missing", name)
		}
	}
}

// checkProgram reads a program that may be for another machine.
func checkProgram(t *testing.T, program, platform, notices string) {
	t.Helper()
	system, arch, _ := strings.Cut(platform, "_")
	if system == "linux" {
		f := must(elf.NewFile(strings.NewReader(program)))
		want := map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[arch]
		if f.Machine != want || f.Type != elf.ET_EXEC || f.Section(".interp") != nil {
			t.Errorf("got %+v, want a static program for %v", f.FileHeader, want)
		}
	} else {
		const codeSignature = 0x1d // a load command, without which Apple silicon runs nothing
		f := must(macho.NewFile(strings.NewReader(program)))
		want := map[string]macho.Cpu{"amd64": macho.CpuAmd64, "arm64": macho.CpuArm64}[arch]
		signed := slices.ContainsFunc(f.Loads, func(l macho.Load) bool { return f.ByteOrder.Uint32(l.Raw()) == codeSignature })
		if f.Cpu != want || f.Type != macho.TypeExec || arch == "arm64" && !signed {
			t.Errorf("got %+v, signed %t; want a program for %v", f.FileHeader, signed, want)
		}
	}
	info := must(buildinfo.Read(strings.NewReader(program)))
	contains(t, "the build's record", info.String(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
	for _, m := range info.Deps {
		if !strings.Contains(notices, "======== "+m.Path+" "+m.Version+": ") {
			t.Errorf("the notices lack the licence of %s", m.Path)
		}
	}
}

func TestRealArchives(t *testing.T) {
	for _, platform := range platforms() {
		t.Run(platform, func(t *testing.T) {
			name := "ramify_" + builtVersion(t) + "_" + platform
			data := must(os.ReadFile(checkout + "/dist/" + name + ".tar.gz"))
			files := untar(t, must(gzip.NewReader(bytes.NewReader(data))), name+"/")
			for file, want := range map[string]string{
				"LICENSE":                 "Apache License",
				"completions/ramify.bash": "-F __start_ramify ramify",
				"completions/_ramify":     "#compdef ramify",
				"completions/ramify.fish": "complete -c ramify",
			} {
				contains(t, file, files[file], want)
			}
			checkDocs(t, files, "")
			checkProgram(t, files["ramify"], platform, files["NOTICES"])
			contains(t, "checksums.txt", string(must(os.ReadFile(checkout+"/dist/checksums.txt"))), name+".tar.gz")
		})
	}
}

func TestRealDebs(t *testing.T) {
	for _, platform := range platforms() {
		arch, isLinux := strings.CutPrefix(platform, "linux_")
		if !isLinux {
			continue
		}
		t.Run(arch, func(t *testing.T) {
			deb := checkout + "/dist/ramify_" + builtVersion(t) + "_" + platform + ".deb"
			control := string(must(exec.Command("dpkg-deb", "--field", deb).Output()))
			contains(t, "control", control, "Package: ramify\n", "Architecture: "+arch+"\n", "Depends: ca-certificates\n", "libgomp1")
			files := untar(t, bytes.NewReader(must(exec.Command("dpkg-deb", "--fsys-tarfile", deb).Output())), "./usr/")
			for file, want := range map[string]string{
				"share/doc/ramify/copyright":                  "/usr/share/common-licenses/Apache-2.0",
				"share/bash-completion/completions/ramify":    "-F __start_ramify ramify",
				"share/zsh/vendor-completions/_ramify":        "#compdef ramify",
				"share/fish/vendor_completions.d/ramify.fish": "complete -c ramify",
			} {
				contains(t, file, files[file], want)
			}
			checkDocs(t, files, "share/doc/ramify/")
			checkProgram(t, files["bin/ramify"], platform, files["share/doc/ramify/copyright"])
		})
	}
}
