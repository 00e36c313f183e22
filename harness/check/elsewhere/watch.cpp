#include "harness/check/watch.hpp"

#include "harness/text/input_error.hpp"

namespace svmcheck::check {

void need_the_layer() { throw InputError("'svmcheck check' is for Linux; this build has every other command"); }

Report watch(const Request& /*request*/) {
  need_the_layer();
  return {};
}

}  // namespace svmcheck::check
