#include <algorithm>
#include <cstddef>
#include <deque>

#include "pictures/paint/gl.hpp"
#include "pictures/paint/headless_context.hpp"
#include "pictures/paint/lettering.hpp"
#include "pictures/paint/png.hpp"
#include "pictures/paint/shaders.hpp"
#include "pictures/view/painter.hpp"

namespace tucana::view {
namespace {

/// Half floats would stop counting the stars of a core, and then overflow.
constexpr GLint light_format = GL_RGBA32F;
/// The glow is a sum of ever wider blurs, the first with this share of the starlight and each a bit fainter.
constexpr float glow_share = 0.1F, glow_falloff = 0.7F;
constexpr int coarsest_glow_pixels = 12;

void cover_viewport() { glDrawArrays(GL_TRIANGLES, 0, 3); }

class GlPainter : public Painter {
 public:
  GlPainter() {
    glBindVertexArray(sprite_layout_);
    glBindBuffer(GL_ARRAY_BUFFER, sprites_);
    const auto attribute = [](GLuint location, GLint floats, std::size_t offset) {
      glEnableVertexAttribArray(location);
      // NOLINTNEXTLINE(performance-no-int-to-ptr): OpenGL takes the offset as a pointer
      const void* const start = reinterpret_cast<void*>(offset);
      glVertexAttribPointer(location, floats, GL_FLOAT, GL_FALSE, sizeof(Sprite), start);
    };
    attribute(0, 3, offsetof(Sprite, position));
    attribute(1, 1, offsetof(Sprite, size));
    attribute(2, 3, offsetof(Sprite, light));
    glEnable(GL_PROGRAM_POINT_SIZE);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
  }

  void set_stars(std::span<const Sprite> sprites) override {
    glBufferData(GL_ARRAY_BUFFER, static_cast<GLsizeiptr>(sprites.size_bytes()), sprites.data(),
                 GL_DYNAMIC_DRAW);
    gl::check("hold the stars");
    count_ = static_cast<GLsizei>(sprites.size());
  }

  void paint(const Shot& shot) override {
    expose(shot);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    develop(shot);
    glFinish();
  }

  Image photograph(const Shot& shot) override {
    expose(shot);
    photograph_.draw_into(shot.size, GL_RGBA8);
    develop(shot);
    const auto [width, height] = shot.size;
    Image image{shot.size, std::vector<std::uint8_t>(std::size_t{3} * width * height)};
    glReadPixels(0, 0, width, height, GL_RGB, GL_UNSIGNED_BYTE, image.bytes.data());
    gl::check("read the picture");
    return image;
  }

  std::string renderer() const override { return reinterpret_cast<const char*>(glGetString(GL_RENDERER)); }

 private:
  struct DrawnPanel {
    Panel panel;
    gl::Texture pixels;
  };

  void expose(const Shot& shot) {
    starlight_.draw_into(shot.size, light_format);
    glClear(GL_COLOR_BUFFER_BIT);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    stars_.use();
    glUniform2f(stars_["picture_size"], static_cast<float>(shot.size.width),
                static_cast<float>(shot.size.height));
    glUniform3fv(stars_["target"], 1, shot.target.data());
    glUniformMatrix3fv(stars_["axes"], 1, GL_FALSE, shot.axes.front().data());
    glUniform1f(stars_["eye_distance"], shot.eye_distance);
    glUniform1f(stars_["pixels_per_length"], shot.pixels_per_length);
    glUniform1f(stars_["star_width"], shot.star_width);
    glUniform1f(stars_["exposure"], shot.exposure);
    glBindVertexArray(sprite_layout_);
    glDrawArrays(GL_POINTS, 0, count_);
    glBindVertexArray(no_attributes_);
    spread_glow(shot.size);
  }

  /// Halves the starlight again and again, then adds each level to the next finer one.
  void spread_glow(Size size) {
    blur_.use();
    glDisable(GL_BLEND);
    std::size_t levels = 0;
    do {
      if (levels == glow_.size()) glow_.emplace_back();
      size = {(size.width + 1) / 2, (size.height + 1) / 2};
      glow_[levels].draw_into(size, light_format);
      (levels == 0 ? starlight_ : glow_[levels - 1]).bind();
      cover_viewport();
      ++levels;
    } while (std::min(size.width, size.height) >= 2 * coarsest_glow_pixels);

    glEnable(GL_BLEND);
    glBlendColor(0, 0, 0, glow_falloff);
    glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE);
    while (--levels > 0) {
      glow_[levels - 1].draw_into(glow_[levels - 1].size(), light_format);
      glow_[levels].bind();
      cover_viewport();
    }
  }

  void develop(const Shot& shot) {
    glViewport(0, 0, shot.size.width, shot.size.height);
    glDisable(GL_BLEND);
    develop_.use();
    starlight_.bind(GL_TEXTURE0);
    glow_.front().bind(GL_TEXTURE1);
    glUniform1i(develop_["glow"], 1);
    glUniform1f(develop_["glow_share"], glow_share);
    cover_viewport();
    paste_panels(shot);
    gl::check("draw the picture");
  }

  void paste_panels(const Shot& shot) {
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE_MINUS_SRC_ALPHA);
    paste_.use();
    panels_.resize(shot.panels.size());
    for (std::size_t i = 0; i < panels_.size(); ++i) {
      auto& [panel, pixels] = panels_[i];
      if (panel != shot.panels[i]) {
        panel = shot.panels[i];
        pixels.allocate(panel.size, GL_RGBA8, draw_panel(panel).data());
      }
      pixels.bind();
      const int left = static_cast<int>(panel.corner.x), top = static_cast<int>(panel.corner.y);
      glViewport(left, shot.size.height - top - panel.size.height, panel.size.width, panel.size.height);
      cover_viewport();
    }
  }

  gl::Program stars_{shaders::place_star, shaders::shine};
  gl::Program blur_{shaders::cover, shaders::blur};
  gl::Program develop_{shaders::cover, shaders::develop};
  gl::Program paste_{shaders::cover, shaders::paste_panel};
  gl::VertexArray sprite_layout_, no_attributes_;
  gl::Buffer sprites_;
  GLsizei count_ = 0;
  gl::Canvas starlight_, photograph_;
  std::deque<gl::Canvas> glow_;
  std::deque<DrawnPanel> panels_;
};

/// The context is a base so that it is made before the painter's objects, and outlives them.
class HeadlessPainter final : HeadlessContext, public GlPainter {};

template <class Kind>
std::unique_ptr<Painter> make() {
  return std::make_unique<Kind>();
}

}  // namespace

extern "C" const PaintModule tucana_module{
    .window_painter = make<GlPainter>, .headless_painter = make<HeadlessPainter>, .png = encode_png};

}  // namespace tucana::view
