#include "cli/commands.hpp"
#include "harness/os/machine.hpp"
#include "harness/worker/worker.hpp"

int main(int count, char** arguments) {
  const std::vector<std::string> words = svmcheck::os::begin_program(count, arguments);
  if (words.size() == 1 && words[0] == "worker") svmcheck::be_worker();
  return svmcheck::run_command_line(words, svmcheck::all_cases);
}
