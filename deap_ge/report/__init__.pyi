from .report import Report as Report
from .table import ReportTable as ReportTable
