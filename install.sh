#!/bin/sh
# Installs the kwait release's binary for this machine, after checking it against the release's checksums.
set -eu

# Each release has a copy of this script in which this line names that release.
release=''

usage() {
	cat <<'END'
usage: sh install.sh [--dir FOLDER] [--from URL]

  --dir FOLDER   Where kwait goes. The default is ~/.local/bin.
  --from URL     The folder that holds a release's archives and checksums.txt, such as a mirror.
END
}

fail() {
	printf 'install.sh: %s\n' "$*" >&2
	exit 1
}

has() { command -v "$1" >/dev/null 2>&1; }

parse_arguments() {
	dir=${HOME:+$HOME/.local/bin}
	while [ $# -gt 0 ]; do
		case $1 in
		--dir | --from)
			[ -n "${2-}" ] || fail "$1 needs a value"
			if [ "$1" = --dir ]; then dir=$2; else release=$2; fi
			shift
			;;
		--dir=*) dir=${1#*=} ;;
		--from=*) release=${1#*=} ;;
		-h | --help) usage && exit ;;
		*) fail "unknown argument $1; see --help" ;;
		esac
		shift
	done
	[ -n "$dir" ] || fail "there is no folder to install into; name one with --dir"
	[ -n "$release" ] || fail "this copy belongs to no release; run the install.sh of a release, or name one with --from"
	release=${release%/}
}

find_platform() {
	binary=kwait format=tar.gz
	case $(uname -s) in
	Linux) os=linux ;;
	Darwin) os=darwin ;;
	MINGW* | MSYS* | CYGWIN*) os=windows binary=kwait.exe format=zip ;;
	*) fail "kwait is not released for $(uname -s); build it with Go" ;;
	esac
	case $(uname -m) in
	x86_64 | amd64) arch=amd64 ;;
	aarch64 | arm64) arch=arm64 ;;
	*) fail "kwait is not released for $(uname -m) processors; build it with Go" ;;
	esac
}

# download NAME saves that file of the release in $work.
download() {
	if has curl; then
		curl --fail --silent --show-error --location --retry 3 --connect-timeout 30 --speed-time 60 \
			--output "$work/$1" "$release/$1"
	elif has wget; then
		wget -q -O "$work/$1" "$release/$1"
	else
		fail "neither curl nor wget is installed"
	fi || fail "cannot download $release/$1"
}

# sha256 prints the checksum of its standard input.
sha256() {
	if has sha256sum; then
		sha256sum
	elif has shasum; then
		shasum -a 256
	else
		fail "neither sha256sum nor shasum is installed, so the download cannot be checked"
	fi
}

download_archive() {
	download checksums.txt
	line=$(grep -E "^[0-9a-f]{64}  kwait_[^/ ]+_${os}_$arch\.$format\$" "$work/checksums.txt") ||
		fail "$release/checksums.txt lists no archive for $os on $arch"
	archive=${line##* }
	download "$archive"
	sum=$(sha256 <"$work/$archive")
	[ "${sum%% *}" = "${line%% *}" ] ||
		fail "$archive has the checksum ${sum%% *}, but the release lists ${line%% *}; nothing was installed"
}

# The binary is unpacked beside its place and then renamed, so that a kwait that is running or being started stays whole.
install_binary() {
	[ ! -d "$dir/$binary" ] || fail "$dir/$binary is a folder; name another place with --dir"
	unpacked=$(mkdir -p -- "$dir" && mktemp -d -- "$dir/.kwait.XXXXXX") ||
		fail "cannot write to $dir; name another folder with --dir"
	case $format in
	zip) unzip -p "$work/$archive" "$binary" ;;
	*) tar -xzOf - "$binary" <"$work/$archive" ;;
	esac >"$unpacked/$binary" || fail "cannot unpack $binary from $archive"
	chmod 755 "$unpacked/$binary"
	version=$("$unpacked/$binary" version) || fail "the $binary in $archive does not run here; nothing was installed"
	mv -f -- "$unpacked/$binary" "$dir/$binary"
}

main() {
	parse_arguments "$@"
	find_platform
	work=$(mktemp -d) unpacked=''
	trap 'rm -rf -- "$work" ${unpacked:+"$unpacked"}' EXIT
	trap 'exit 1' HUP INT TERM
	download_archive
	install_binary

	printf 'Installed %s as %s\n' "$version" "$dir/$binary"
	case :$PATH: in
	*:"${dir%/}":* | *:"${dir%/}/":*) ;;
	*) printf 'Add %s to your PATH to run it by name.\n' "$dir" ;;
	esac
}

# Nothing runs before this line, so a download of the script that is cut short does nothing.
{ main "$@"; }
