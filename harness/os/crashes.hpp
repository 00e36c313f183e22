// A last word before the process dies.
#pragma once

namespace svmcheck::os {

// Has `note` called on the thread that crashes, where it may only store. The crash then takes its course.
void before_crash(void (*note)());

}  // namespace svmcheck::os
