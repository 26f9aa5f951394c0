#include "gui/shell/theme.hpp"

#include <QApplication>
#include <QIcon>
#include <QIconEngine>
#include <QPainter>
#include <QPalette>
#include <QPixmapCache>
#include <QStyle>
#include <QSvgRenderer>

namespace rootsweep::gui {
namespace {

constexpr auto styleSheet = R"(
QMainWindow::separator { background: @window; width: 6px; height: 6px; }
QMainWindow::separator:hover { background: @line; }
QToolBar { border: none; spacing: 2px; padding: 2px 4px; }
QToolBar::separator { background: @line; width: 1px; margin: 5px 6px; }
QDockWidget { color: @muted; font-weight: bold; }
QDockWidget::title { padding: 5px 6px; }
QTabWidget::pane { border: none; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { color: @muted; padding: 5px 9px; border: none; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @text; }
QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
QTabBar::tab:selected:focus { background: @line; }
QTableView { selection-background-color: @tint; selection-color: @text; }
QHeaderView::section { background: @surface; color: @muted; border: none; border-bottom: 1px solid @line;
                       padding: 3px 6px; }
QStatusBar::item { border: none; }
QCheckBox::indicator:unchecked, QTableView::indicator:unchecked {
    width: 12px; height: 12px; border: 1px solid @muted; border-radius: 2px; background: @surface; }
QCheckBox::indicator:unchecked:focus { border-color: @accent; }
QFrame[role="grip"] { background: @line; }
QLabel[role="muted"] { color: @muted; }
QLabel[role="heading"] { color: @muted; font-weight: bold; }
QLabel[role="title"] { font-size: 15pt; }
QLabel[role="badge"] { color: @accent; background: @tint; font-weight: bold; border-radius: 4px; padding: 2px 4px;
                       margin: 0 4px 3px 0; }
QLabel[role="error"] { color: @error; }
QFrame[role="notice"] { background: @surface; border: 1px solid @warning; border-radius: 4px; }
QToolTip { color: @text; background: @surface; border: 1px solid @line; padding: 4px; }
)";

/// Draws an SVG's shape in the colour of the moment, so that one icon serves both themes.
class TintedIcon : public QIconEngine {
public:
    explicit TintedIcon(QString path) : path_(std::move(path)) {}

    QIconEngine* clone() const override { return new TintedIcon(path_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatioF(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override {
        const QColor colour = withAlpha(Theme::current().text, mode == QIcon::Disabled ? 70 : 220);
        const QString key = path_ + colour.name(QColor::HexArgb) + QString::number(size.width());
        QPixmap result;
        if (QPixmapCache::find(key, &result)) return result;

        result = QPixmap(size);
        result.fill(Qt::transparent);
        QPainter painter(&result);
        QSvgRenderer(path_).render(&painter);
        painter.setCompositionMode(QPainter::CompositionMode_SourceIn);
        painter.fillRect(result.rect(), colour);
        painter.end();
        QPixmapCache::insert(key, result);
        return result;
    }

private:
    QString path_;
};

int& papersInUse() {
    thread_local int count = 0;
    return count;
}

QPalette paletteOf(const Theme& theme) {
    QPalette palette(theme.dark ? theme.window.lighter(150) : theme.window.lighter(102), theme.window);
    palette.setColor(QPalette::Base, theme.surface);
    palette.setColor(QPalette::AlternateBase, theme.window);
    palette.setColor(QPalette::Highlight, theme.accent);
    palette.setColor(QPalette::HighlightedText, theme.surface);
    palette.setColor(QPalette::Link, theme.accent);
    palette.setColor(QPalette::PlaceholderText, theme.muted);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, withAlpha(theme.muted, 170));
    }
    return palette;
}

}  // namespace

const Theme& Theme::of(bool dark) {
    static const Theme day{false,    0xf3f4f6, 0xffffff, 0x1d232b, 0x5f6977,
                           0xdadee4, 0x1f6fc5, 0x1a7f55, 0xa86400, 0xc62f3b};
    static const Theme night{true,     0x22262d, 0x181b20, 0xe3e7ed, 0x98a2b0,
                             0x363c46, 0x62aef5, 0x56c596, 0xe8b04b, 0xff7b84};
    return dark ? night : day;
}

const Theme& Theme::current() {
    return of(papersInUse() == 0 && QApplication::palette().color(QPalette::Window).lightness() < 128);
}

LightPaper::LightPaper() {
    ++papersInUse();
}

LightPaper::~LightPaper() {
    --papersInUse();
}

void Theme::apply() const {
    QString sheet = styleSheet;
    for (const auto& [name, colour] : {std::pair{"@window", window},
                                       {"@surface", surface},
                                       {"@text", text},
                                       {"@muted", muted},
                                       {"@line", line},
                                       {"@tint", dark ? QColor(0x274560) : QColor(0xd6e6f8)},
                                       {"@accent", accent},
                                       {"@warning", warning},
                                       {"@error", error}}) {
        sheet.replace(name, colour.name());
    }
    if (qApp->styleSheet() == sheet) return;
    if (qApp->styleSheet().isEmpty()) QApplication::setStyle("Fusion");
    QApplication::setPalette(paletteOf(*this));
    qApp->setStyleSheet(sheet);
}

QIcon themedIcon(const QString& name) {
    return QIcon(new TintedIcon(":/resources/icons/" + name + ".svg"));
}

}  // namespace rootsweep::gui
