# What an application uses, for: svmcheck compare before after --profile app.profile
# docs/gate.md lists the words.

# Memory kinds
svm_coarse
use_host_ptr

# Features
exec_info
