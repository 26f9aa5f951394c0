# Qt's headers take most of the time that the app and the tests need to compile.
set(ROOTSWEEP_CORE_HEADERS
  <algorithm> <atomic> <chrono> <cmath> <filesystem> <functional> <future> <map> <memory> <random> <set> <span>
  <stop_token> <unordered_map> <variant> <fmt/format.h>
  <QAbstractItemModel> <QCoreApplication> <QDebug> <QDir> <QJsonDocument> <QJsonObject> <QProcess> <QTimer> <QVariant>)
set(ROOTSWEEP_GUI_HEADERS ${ROOTSWEEP_CORE_HEADERS} <QImage> <QPainter>)
set(ROOTSWEEP_WIDGET_HEADERS ${ROOTSWEEP_GUI_HEADERS}
  <QAction> <QApplication> <QBoxLayout> <QComboBox> <QLabel> <QLineEdit> <QMouseEvent> <QPushButton> <QTableView>)
