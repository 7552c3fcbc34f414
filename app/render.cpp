#include "commands.hpp"
#include "core/numbers.hpp"
#include "pictures/view/film.hpp"
#include "progress_line.hpp"
#include "status_line.hpp"
#include "view_options.hpp"

namespace tucana::app {
namespace {

struct RenderRequest {
  std::filesystem::path path;
  ReadOptions reading;
  view::FilmSettings film;
};

Exit render(const RenderRequest& request) {
  if (request.film.out.empty()) throw InputError("name the folder for the pictures, as in -o frames");
  const Stopwatch clock;
  StatusLine status;
  const view::Recording recording(request.path, request.reading,
                                  [&](const std::string& note) { status.tell(note); });
  const view::FilmReport report = view::render(recording, request.film, [&](std::size_t drawn) {
    if (status.due()) status.show(fmt::format("picture {} of {}", drawn, recording.files().size()));
  });
  status.erase();
  const std::size_t count = report.pictures.size();
  tell(fmt::format("made {} in {}; drawing took {:.4g} ms a picture on {}",
                   count == 1 ? report.pictures.front().string()
                              : fmt::format("{} pictures into {}", count, request.film.out.string()),
                   duration_text(clock.seconds()), 1000 * report.drawing_seconds, report.renderer));
  return Exit::done;
}

}  // namespace

void add_render(CLI::App& program) {
  const auto request = std::make_shared<RenderRequest>();
  Command command(program, "render", "Draw one PNG picture for each snapshot, with no display");
  command.option("-o,--out", "DIR", "The folder for the pictures or, for one snapshot, a .png file",
                 [request](const std::string& text) { request->film.out = text; });
  command.flag("--overwrite", "Replace the pictures that are there", request->film.overwrite);
  command.option("--spin", "DEGREES", "Add this much yaw with each snapshot (default 0)",
                 [request](const std::string& text) { request->film.spin = parse_real(text); });
  add_view_options(command, request->path, request->reading, request->film.look);
  command.footer(
      "Examples:\n"
      "  tucana render cluster.csv -o cluster.png\n"
      "  tucana render tucana-run -o frames --spin 0.2\n"
      "  ffmpeg -framerate 30 -i frames/snap_%04d.png -pix_fmt yuv420p -crf 18 film.mp4");
  command.action([request] { return render(*request); });
}

}  // namespace tucana::app
