#include "commands.hpp"
#include "core/errors.hpp"
#include "job.hpp"

namespace tucana::app {
namespace {

void add_commands(CLI::App& program) {
  add_run(program);
  add_resume(program);
  add_make(program);
  add_info(program);
  add_convert(program);
  add_analyze(program);
  add_plot(program);
  add_view(program);
  add_render(program);
  add_devices(program);
  add_bench(program);
}

Exit reporting_errors(const std::function<Exit()>& work) {
  try {
    return work();
  } catch (const InputError& error) {
    tell(fmt::format("error: {}", error.what()));
    return Exit::bad_input;
  } catch (const std::exception& error) {
    tell(fmt::format("error: {}", error.what()));
    return Exit::failed;
  }
}

Exit run_program(int argc, char** argv) {
  const auto program = [=] { return dispatch(argc, argv, add_commands); };
  return reporting_errors([&] { return run_as_job(argc > 1 ? argv[1] : "", program, reporting_errors); });
}

}  // namespace
}  // namespace tucana::app

int main(int argc, char** argv) { return static_cast<int>(tucana::app::run_program(argc, argv)); }
