#include "pictures/view/film.hpp"

#include <deque>
#include <future>
#include <set>

#include "core/median.hpp"
#include "core/module.hpp"
#include "core/stopwatch.hpp"
#include "io/atomic_file.hpp"
#include "output/folder.hpp"
#include "pictures/view/painter.hpp"
#include "pictures/view/shot.hpp"

namespace tucana::view {
namespace {

namespace fs = std::filesystem;

/// Compressing a picture takes longer than drawing it on a graphics card.
constexpr std::size_t most_compressions_at_once = 4;

bool names_picture(const fs::path& out) { return lower_case(out.extension().string()) == ".png"; }

std::vector<fs::path> name_pictures(const Recording& recording, const fs::path& out) {
  const std::vector<fs::path>& files = recording.files();
  if (names_picture(out)) {
    if (files.size() == 1) return {out};
    throw InputError("--out: {} snapshots need a folder, not the one picture {}", files.size(), out.string());
  }
  std::vector<fs::path> pictures;
  pictures.reserve(files.size());
  for (const fs::path& file : files) pictures.push_back(out / file.filename().replace_extension(".png"));
  return pictures;
}

/// Those that would be replaced and, for a run, any other frames: they would end up in its film.
std::set<fs::path> pictures_in_the_way(const Recording& recording, const fs::path& out,
                                       const std::vector<fs::path>& pictures) {
  std::set<fs::path> found;
  std::error_code absent;
  for (const fs::path& picture : pictures) {
    if (fs::exists(picture, absent)) found.insert(picture);
  }
  if (!fs::is_directory(recording.path())) return found;
  for (const fs::path& file : fs::directory_iterator(out, absent)) {
    if (file.extension() == ".png" && is_snapshot_name(file.filename().replace_extension(".hdf5")))
      found.insert(file);
  }
  return found;
}

void make_folder(const fs::path& folder) {
  std::error_code failure;
  if (!folder.empty()) fs::create_directories(folder, failure);
  if (failure) throw InputError("--out: cannot create the folder {}: {}", folder.string(), failure.message());
}

}  // namespace

FilmReport render(const Recording& recording, const FilmSettings& settings,
                  const std::function<void(std::size_t)>& progress) {
  std::vector<fs::path> pictures = name_pictures(recording, settings.out);
  const std::set<fs::path> in_the_way = pictures_in_the_way(recording, settings.out, pictures);
  if (!in_the_way.empty() && !settings.overwrite) {
    throw InputError("{} exists: choose another --out, or replace it with --overwrite",
                     in_the_way.begin()->string());
  }
  const auto prepare = [&](std::size_t index, const std::optional<Scales>& scales) {
    return make_sky(std::make_shared<const Moment>(recording.read(index)), scales, settings.look.colouring);
  };
  Sky sky = prepare(0, {});
  Camera camera(settings.look, sky);
  const auto& module = load_module<PaintModule>();
  const std::unique_ptr<Painter> painter = module.headless_painter();
  make_folder(pictures.front().parent_path());
  for (const fs::path& picture : in_the_way) fs::remove(picture);

  std::deque<std::future<void>> writing;
  std::vector<double> drawing_seconds;
  for (std::size_t index = 0; index < pictures.size(); ++index) {
    std::future<Sky> next;
    if (index + 1 < pictures.size()) next = std::async(std::launch::async, prepare, index + 1, sky.scales);
    painter->set_stars(sky.sprites);
    const Stopwatch drawing;
    Image image = painter->photograph(compose(sky, camera, settings.look.size, settings.look));
    drawing_seconds.push_back(drawing.seconds());
    writing.push_back(
        std::async(std::launch::async, [&module, file = pictures[index], image = std::move(image)] {
          write_atomically(file, module.png(image));
        }));
    for (; writing.size() > (next.valid() ? most_compressions_at_once : 0); writing.pop_front())
      writing.front().get();
    progress(index + 1);
    if (!next.valid()) break;
    sky = next.get();
    camera.track(sky, true);
    camera.turn(settings.spin, 0);
  }
  return {std::move(pictures), painter->renderer(), median(drawing_seconds)};
}

}  // namespace tucana::view
