#!/usr/bin/env bash
# Only harness/os includes system headers, and a folder can include only from those that it names.
# shellcheck source=tests/drivers/scratch.sh
source "$(dirname "$0")/../drivers/scratch.sh"

# Prints each include below the folder that is not the project's, the C++ library's, or a portable library's.
# harness/explore/c and harness/repro/c are the text of reproducers.
system_headers() (
  cd "$1"
  local portable='<([a-z_]+|(CL|fmt|gtest|boost|nlohmann)/.*|pugixml\.hpp)>|"(harness|cli|reports|suites|kernels|checker/protocol)/.*"'
  grep -rnE '^\s*#\s*include' --include='*.[ch]pp' --include='*.[ch]' harness cli reports suites kernels |
    grep -vE "^harness/(os|explore/c|repro/c)/|include\s*($portable)"
)

expect 1 system_headers "$root"

# In the layer, that place is checker/os.
expect 1 grep -rnE '^\s*#\s*include\s*<(sys/|linux/|[a-z_]+\.h>)' --exclude-dir=os "$root/checker"

mkdir -p copy/{harness/os,cli,reports,suites,kernels}
echo '#include <unistd.h>' >copy/harness/os/a.cpp
expect 1 system_headers copy
for header in '<unistd.h>' '<sys/mman.h>' '<windows.h>' '"dlfcn.h"'; do
  echo "#  include $header" >copy/cli/a.cpp
  expect 0 system_headers copy
  expect_said '^cli/a.cpp:1:'
done

# compiles_in FOLDER HEADER: whether a source of that folder could include it.
compiles_in() {
  python3 - "$build/compile_commands.json" "svmcheck_$1.dir" "$2" <<'END'
import json, shlex, subprocess, sys
words = next(shlex.split(each["command"]) for each in json.load(open(sys.argv[1])) if sys.argv[2] in each["command"])
command = [words[0], "-std=c++20", "-E", "-o", "/dev/null", "-x", "c++", "-", *(w for w in words if w.startswith("-I"))]
sys.exit(subprocess.run(command, input=f'#include "{sys.argv[3]}"', text=True).returncode)
END
}

expect 0 compiles_in verdict harness/results/model.hpp
expect 1 compiles_in results harness/verdict/gate.hpp
expect 1 compiles_in run reports/formats.hpp
expect 1 compiles_in reports cli/commands.hpp
