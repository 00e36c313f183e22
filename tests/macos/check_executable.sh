#!/usr/bin/env bash
# What can be seen of svmcheck for macOS without running it.
set -euo pipefail
program=$1

# expect WHAT PATTERN TEXT
expect() {
  grep -qE -- "$2" <<<"$3" && return
  printf '%s\nFAILED: %s is not %s.\n' "$(head -n 40 <<<"$3")" "$program" "$1"
  exit 1
}

headers=$(llvm-objdump --macho --private-headers "$program")
expect "an executable for arm64" 'MH_MAGIC_64 +ARM64 .* EXECUTE' "$headers"
expect "for macOS 13" 'minos 13\.0' "$headers"
# Apple silicon starts nothing that has no signature.
expect "signed" 'cmd LC_CODE_SIGNATURE' "$headers"
libraries=$(llvm-objdump --macho --dylibs-used "$program" | awk 'NR > 1 { printf "%s", $1 }')
expect "in need of libSystem alone" '^/usr/lib/libSystem\.B\.dylib$' "$libraries"
texts=$(llvm-strings "$program")
expect "aware of the OpenCL framework" '^/System/Library/Frameworks/OpenCL\.framework/OpenCL$' "$texts"
expect "linked with the suites" 'partial_write_keeps_neighbours$' "$texts"
