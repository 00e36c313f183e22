// A job object stands for the process group and the parent-death signal: all in it die when its handle closes.
#include "harness/os/child.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <io.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <sstream>

#include "harness/os/child_calls.hpp"
#include "harness/os/machine.hpp"
#include "harness/os/pages.hpp"
#include "harness/os/windows/endings.hpp"
#include "harness/os/windows/win32.hpp"

namespace svmcheck::os {

struct Child::Handles {
  Handle process;
  Handle group;
  Handle has_sent;  // An event, since nothing can wait for a pipe without a name.
  Handle may_go;    // A semaphore.
  bool has_printed = false;
};

namespace {

// Tells the child of its handles, and of its job's size.
constexpr const char* inheritance_variable = "SVMCHECK_PARENT";
constexpr DWORD pipe_size = 1 << 20;
constexpr std::size_t chunk_size = 65536;

// The child's end. The job follows the page in one block of shared memory.
struct {
  HANDLE channel, has_sent, may_go, memory;
  std::string_view job;
} inherited;

template <class Result>
Result or_throw(Result result, const char* what) {
  if (!result) throw std::runtime_error(fmt::format("cannot start a worker: {}: {}", what, error_text(GetLastError())));
  return result;
}

// Returns the end that is written to.
Handle make_pipe(Descriptor& reading) {
  HANDLE from = nullptr;
  HANDLE to = nullptr;
  or_throw(CreatePipe(&from, &to, nullptr, pipe_size), "CreatePipe");
  reading = Descriptor(_open_osfhandle(reinterpret_cast<std::intptr_t>(from), _O_RDONLY | _O_BINARY));
  return Handle(to);
}

// Closes the descriptor at its end. True when there was something.
bool drain(Descriptor& descriptor, const Child::Sink& consume) {
  std::array<char, chunk_size> chunk;
  int round = 0;
  for (; round < 32 && descriptor.is_open(); ++round) {
    const auto pipe = reinterpret_cast<HANDLE>(_get_osfhandle(descriptor.get()));
    DWORD size = 0;
    const bool open = PeekNamedPipe(pipe, nullptr, 0, nullptr, &size, nullptr);
    if (open && size == 0) break;
    if (open && ReadFile(pipe, chunk.data(), std::min<DWORD>(size, chunk.size()), &size, nullptr)) {
      consume(std::string_view(chunk.data(), size));
    } else {
      descriptor = Descriptor();
    }
  }
  return round > 0;
}

// As the C library splits it again: backslashes count double only in front of a quotation mark.
std::wstring command_line_of(const std::vector<std::string>& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    line += line.empty() ? "\"" : " \"";
    std::size_t backslashes = 0;
    for (const char c : argument) {
      if (c == '"') line.append(backslashes + 1, '\\');
      backslashes = c == '\\' ? backslashes + 1 : 0;
      line += c;
    }
    line.append(backslashes, '\\') += '"';
  }
  return wide(line);
}

std::wstring environment_block(const std::vector<std::string>& entries) {
  std::wstring block;
  for (const std::string& entry : entries) block.append(wide(entry)) += L'\0';
  return block;
}

// It starts suspended, with these handles and no others. The process is null when its program cannot be started.
PROCESS_INFORMATION create_process(const std::string& file, const std::vector<std::string>& arguments,
                                   const std::vector<std::string>& environment, HANDLE output,
                                   std::vector<HANDLE> handles) {
  const Handle no_input(CreateFileW(L"NUL", GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_WRITE, nullptr, OPEN_EXISTING,
                                    FILE_ATTRIBUTE_NORMAL, nullptr));
  handles.insert(handles.end(), {no_input.get(), output});
  for (const HANDLE handle : handles)
    or_throw(SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT), "SetHandleInformation");

  SIZE_T size = 0;
  InitializeProcThreadAttributeList(nullptr, 1, 0, &size);
  std::vector<char> attributes(size);
  STARTUPINFOEXW startup{.StartupInfo = {.cb = sizeof startup,
                                         .dwFlags = STARTF_USESTDHANDLES,
                                         .hStdInput = no_input.get(),
                                         .hStdOutput = output,
                                         .hStdError = output},
                         .lpAttributeList = reinterpret_cast<LPPROC_THREAD_ATTRIBUTE_LIST>(attributes.data())};
  or_throw(InitializeProcThreadAttributeList(startup.lpAttributeList, 1, 0, &size) &&
               UpdateProcThreadAttribute(startup.lpAttributeList, 0, PROC_THREAD_ATTRIBUTE_HANDLE_LIST, handles.data(),
                                         handles.size() * sizeof(HANDLE), nullptr, nullptr),
           "its list of handles");
  // In a group of its own, Ctrl-C does not reach it.
  constexpr DWORD flags =
      CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT | EXTENDED_STARTUPINFO_PRESENT;
  PROCESS_INFORMATION process{};
  CreateProcessW(file.empty() ? nullptr : wide(file).c_str(), command_line_of(arguments).data(), nullptr, nullptr, TRUE,
                 flags, environment_block(environment).data(), nullptr, &startup.StartupInfo, &process);
  DeleteProcThreadAttributeList(startup.lpAttributeList);
  return process;
}

[[noreturn]] void end_as_orphan() {
  TerminateProcess(GetCurrentProcess(), 1);
  std::_Exit(1);
}

}  // namespace

void Child::start(const std::string& file, std::vector<std::string> arguments, std::vector<std::string> environment,
                  std::string_view job) {
  handles_ = std::make_shared<Handles>();
  const Handle their_channel = make_pipe(channel_);
  const Handle their_output = make_pipe(output_);
  handles_->has_sent.reset(or_throw(CreateEventW(nullptr, FALSE, FALSE, nullptr), "CreateEvent"));
  handles_->may_go.reset(or_throw(CreateSemaphoreW(nullptr, 0, MAXLONG, nullptr), "CreateSemaphore"));
  const Handle memory(
      or_throw(CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, page_size() + job.size(), nullptr),
               "CreateFileMapping"));
  shared_page_ = or_throw(MapViewOfFile(memory.get(), FILE_MAP_WRITE, 0, 0, 0), "MapViewOfFile");
  std::ranges::copy(job, static_cast<char*>(shared_page_) + page_size());

  handles_->group.reset(or_throw(CreateJobObjectW(nullptr, nullptr), "CreateJobObject"));
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  // The second spares a crash its dialog, which would look like a hang.
  limits.BasicLimitInformation.LimitFlags =
      JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
  or_throw(SetInformationJobObject(handles_->group.get(), JobObjectExtendedLimitInformation, &limits, sizeof limits),
           "SetInformationJobObject");

  const std::vector<HANDLE> theirs{their_channel.get(), handles_->has_sent.get(), handles_->may_go.get(), memory.get()};
  std::string inheritance = fmt::format("{}={}", inheritance_variable, job.size());
  for (const HANDLE handle : theirs) inheritance += fmt::format(" {}", reinterpret_cast<std::uintptr_t>(handle));
  environment.insert(environment.begin(), inheritance);
  const PROCESS_INFORMATION process = create_process(file, arguments, environment, their_output.get(), theirs);
  if (process.hProcess == nullptr) {
    ending_ = ending_of(cannot_execute);
    return;
  }
  const Handle thread(process.hThread);
  handles_->process.reset(process.hProcess);
  pid_ = static_cast<int>(process.dwProcessId);
  if (!AssignProcessToJobObject(handles_->group.get(), process.hProcess)) {
    const DWORD error = GetLastError();
    TerminateProcess(process.hProcess, stopped_by_parent);
    throw std::runtime_error("cannot start a worker: AssignProcessToJobObject: " + error_text(error));
  }
  ResumeThread(thread.get());
}

Child::~Child() {
  kill();
  while (!ending() && !unkillable()) WaitForSingleObject(handles_->process.get(), 25);
  UnmapViewOfFile(shared_page_);
}

void Child::read(const Sink& sent, const Sink& printed) {
  drain(channel_, sent);
  handles_->has_printed = drain(output_, printed);
}

void Child::wake() { ReleaseSemaphore(handles_->may_go.get(), 1, nullptr); }

std::optional<std::string> Child::ending() {
  if (ending_ || WaitForSingleObject(handles_->process.get(), 0) != WAIT_OBJECT_0) return ending_;
  DWORD code = 0;
  GetExitCodeProcess(handles_->process.get(), &code);
  TerminateJobObject(handles_->group.get(), stopped_by_parent);
  return ending_ = ending_of(code);
}

void Child::kill() {
  if (ending_ || killed_at_) return;
  TerminateJobObject(handles_->group.get(), stopped_by_parent);
  killed_at_ = std::chrono::steady_clock::now();
}

void Child::wait_for_any(const std::vector<const Child*>& children) {
  std::vector<HANDLE> watched;
  DWORD milliseconds = 25;
  for (const Child* child : children) {
    if (!child->ending_)
      watched.insert(watched.end(), {child->handles_->has_sent.get(), child->handles_->process.get()});
    if (child->ending_ || child->handles_->has_printed) milliseconds = 1;
  }
  if (watched.size() > MAXIMUM_WAIT_OBJECTS) {
    watched.resize(MAXIMUM_WAIT_OBJECTS);
    milliseconds = 1;
  }
  if (watched.empty()) return Sleep(milliseconds);
  WaitForMultipleObjects(watched.size(), watched.data(), FALSE, milliseconds);
}

void* parent::connect() {
  std::istringstream inheritance(environment(inheritance_variable));
  set_environment(inheritance_variable, "");
  std::size_t job_size = 0;
  inheritance >> job_size;
  for (HANDLE* handle : {&inherited.channel, &inherited.has_sent, &inherited.may_go, &inherited.memory}) {
    std::uintptr_t number = 0;
    if (!(inheritance >> number)) return nullptr;
    *handle = reinterpret_cast<HANDLE>(number);
    // A driver's own children, such as a linker, must not keep these open.
    if (!SetHandleInformation(*handle, HANDLE_FLAG_INHERIT, 0)) return nullptr;
  }
  auto* const page = static_cast<char*>(MapViewOfFile(inherited.memory, FILE_MAP_WRITE, 0, 0, 0));
  if (page == nullptr) return nullptr;
  inherited.job = {page + page_size(), job_size};
  // Ctrl-Break reaches all on the console, and is for the parent to act on.
  SetConsoleCtrlHandler([](DWORD /*event*/) -> BOOL { return TRUE; }, TRUE);
  // Into a pipe the C library buffers this too, and a crash would lose a driver's last words.
  std::setvbuf(stderr, nullptr, _IONBF, 0);
  return page;
}

std::string parent::job() { return std::string(inherited.job); }

// In pieces, so that the parent has been told before the pipe can be full.
void parent::send(std::string_view bytes) {
  for (DWORD written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
    if (!WriteFile(inherited.channel, bytes.data(), std::min(bytes.size(), chunk_size), &written, nullptr))
      end_as_orphan();
    SetEvent(inherited.has_sent);
  }
}

void parent::wait() {
  if (WaitForSingleObject(inherited.may_go, INFINITE) != WAIT_OBJECT_0) end_as_orphan();
}

std::vector<std::string> environment_entries() {
  std::vector<std::string> entries;
  wchar_t* const block = GetEnvironmentStringsW();
  for (const wchar_t* entry = block; *entry != L'\0'; entry += std::wcslen(entry) + 1) entries.push_back(narrow(entry));
  FreeEnvironmentStringsW(block);
  return entries;
}

std::string own_executable() { return module_path(nullptr); }

std::string own_program_file() { return own_executable(); }

}  // namespace svmcheck::os
