#include "harness/testing/suite_notes.hpp"

namespace svmcheck {

namespace suite_texts {
std::string_view embedded(std::string_view name);
}

const SuiteNotes written_notes{suite_texts::embedded("descriptions.txt"), suite_texts::embedded("uses.txt"),
                               suite_texts::embedded("quick.txt")};

}  // namespace svmcheck
