from .comparison import study_report as study_report
from .report import Report as Report
from .table import ReportTable as ReportTable
