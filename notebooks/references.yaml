# Every work that a notebook cites, as BibTeX fields.
achim:
  author: Achim, A.
  year: 2017
  title: Testing the number of required dimensions in exploratory factor analysis
  journal: The Quantitative Methods for Psychology
  volume: 13
  pages: 64–74
anderson:
  author: Anderson, M. J.
  year: 2001
  title: A new method for non-parametric multivariate analysis of variance
  journal: Austral Ecology
  volume: 26
  pages: 32–46
bartlett:
  author: Bartlett, M. S.
  year: 1951
  title: The effect of standardization on a χ² approximation in factor analysis
  journal: Biometrika
  volume: 38
  pages: 337–344
breiman:
  author: Breiman, L.
  year: 2001
  title: Random forests
  journal: Machine Learning
  volume: 45
  pages: 5–32
cerioli:
  author: Cerioli, A.
  year: 2010
  title: Multivariate outlier detection with high-breakdown estimators
  journal: Journal of the American Statistical Association
  volume: 105
  pages: 147–156
chapter:
  title: Statistical Analysis Based on Principal Components
  note: Chapter 6, sections 6.1–6.3, of a textbook on PCA with R. The excerpt names neither author nor book
chazal:
  author: De Chazal, P. and O'Dwyer, M. and Reilly, R. B.
  year: 2004
  title: Automatic classification of heartbeats using ECG morphology and heartbeat interval features
  journal: IEEE Transactions on Biomedical Engineering
  volume: 51
  number: 7
  pages: 1196–1206
duan:
  author: Duan, N.
  year: 1983
  title: 'Smearing estimate: a nonparametric retransformation method'
  journal: Journal of the American Statistical Association
  volume: 78
  pages: 605–610
gabriel:
  author: Gabriel, K. R.
  year: 1971
  title: The biplot graphic display of matrices with application to principal component analysis
  journal: Biometrika
  volume: 58
  pages: 453–467
goldberger:
  author: Goldberger, A. L. and others
  year: 2000
  title: "PhysioBank, PhysioToolkit, and PhysioNet: components of a new research resource for complex physiologic signals"
  journal: Circulation
  volume: 101
  number: 23
  pages: e215–e220
gorman:
  author: Gorman, K. B. and Williams, T. D. and Fraser, W. R.
  year: 2014
  title: Ecological sexual dimorphism and environmental variability within a community of Antarctic penguins (genus Pygoscelis)
  journal: PLoS ONE
  volume: 9
  number: 3
  pages: e90081
gower:
  author: Gower, J. C. and Hand, D. J.
  year: 1996
  title: Biplots
  publisher: Chapman and Hall
harris:
  author: Harris, C. R. and others
  year: 2020
  title: Array programming with NumPy
  journal: Nature
  volume: 585
  pages: 357–362
hastie:
  author: Hastie, T. and Tibshirani, R. and Friedman, J.
  year: 2009
  title: The Elements of Statistical Learning
  edition: second
  publisher: Springer
heinz:
  author: Heinz, G. and Peterson, L. J. and Johnson, R. W. and Kerk, C. J.
  year: 2003
  title: Exploring relationships in body dimensions
  journal: Journal of Statistics Education
  volume: 11
  number: 2
helland:
  author: Helland, I. S.
  year: 1988
  title: On the structure of partial least squares regression
  journal: Communications in Statistics, Simulation and Computation
  volume: 17
  pages: 581–607
henderson:
  author: Henderson, H. V. and Velleman, P. F.
  year: 1981
  title: Building multiple regression models interactively
  journal: Biometrics
  volume: 37
  pages: 391–411
hendrickson:
  author: Hendrickson, A. E. and White, P. O.
  year: 1964
  title: "Promax: a quick method for rotation to oblique simple structure"
  journal: British Journal of Statistical Psychology
  volume: 17
  pages: 65–70
hong:
  author: Hong, D. and Sheng, Y. and Dobriban, E.
  year: 2020
  title: Selecting the number of components in PCA via random signflips
  note: arXiv:2012.02985
horn:
  author: Horn, J. L.
  year: 1965
  title: A rationale and test for the number of factors in factor analysis
  journal: Psychometrika
  volume: 30
  pages: 179–185
hothorn:
  author: Hothorn, T. and Hornik, K. and Zeileis, A.
  year: 2006
  title: 'Unbiased recursive partitioning: a conditional inference framework'
  journal: Journal of Computational and Graphical Statistics
  volume: 15
  pages: 651–674
hubert:
  author: Hubert, M. and Rousseeuw, P. J. and Vanden Branden, K.
  year: 2005
  title: 'ROBPCA: a new approach to robust principal component analysis'
  journal: Technometrics
  volume: 47
  pages: 64–79
jennrich:
  author: Jennrich, R. I. and Sampson, P. F.
  year: 1966
  title: Rotation for simple loadings
  journal: Psychometrika
  volume: 31
  pages: 313–323
john:
  author: John, C. and Omekara, C. O. and Okwara, G.
  year: 2019
  title: 'The principal component analysis biplot predictions versus the ordinary least squares regression predictions: the anthropometric case study'
  journal: Asian Journal of Probability and Statistics
  volume: 3
  number: 4
  doi: 10.9734/AJPAS/2019/v3i430098
  note: We quote its review manuscript
jolliffe1972:
  author: Jolliffe, I. T.
  year: 1972
  title: 'Discarding variables in a principal component analysis. I: Artificial data'
  journal: Applied Statistics
  volume: 21
  pages: 160–173
jolliffe1982:
  author: Jolliffe, I. T.
  year: 1982
  title: A note on the use of principal components in regression
  journal: Applied Statistics
  volume: 31
  pages: 300–303
jolliffe2002:
  author: Jolliffe, I. T.
  year: 2002
  title: Principal Component Analysis
  edition: second
  publisher: Springer
josse:
  author: Josse, J. and Husson, F.
  year: 2012
  title: Handling missing values in exploratory multivariate data analysis methods
  journal: Journal de la Société Française de Statistique
  volume: 153
  number: 2
  pages: 79–99
kaiser:
  author: Kaiser, H. F.
  year: 1958
  title: The varimax criterion for analytic rotation in factor analysis
  journal: Psychometrika
  volume: 23
  pages: 187–200
kaiser1974:
  author: Kaiser, H. F. and Rice, J.
  year: 1974
  title: Little Jiffy, Mark IV
  journal: Educational and Psychological Measurement
  volume: 34
  pages: 111–117
ledoit:
  author: Ledoit, O. and Wolf, M.
  year: 2004
  title: A well-conditioned estimator for large-dimensional covariance matrices
  journal: Journal of Multivariate Analysis
  volume: 88
  pages: 365–411
lei:
  author: Lei, J. and G'Sell, M. and Rinaldo, A. and Tibshirani, R. J. and Wasserman, L.
  year: 2018
  title: Distribution-free predictive inference for regression
  journal: Journal of the American Statistical Association
  volume: 113
  pages: 1094–1111
lorenzoseva:
  author: Lorenzo-Seva, U. and ten Berge, J. M. F.
  year: 2006
  title: Tucker's congruence coefficient as a meaningful index of factor similarity
  journal: Methodology
  volume: 2
  pages: 57–64
mccabe:
  author: McCabe, G. P.
  year: 1984
  title: Principal variables
  journal: Technometrics
  volume: 26
  pages: 137–144
mcsharry:
  author: McSharry, P. E. and Clifford, G. D. and Tarassenko, L. and Smith, L. A.
  year: 2003
  title: A dynamical model for generating synthetic electrocardiogram signals
  journal: IEEE Transactions on Biomedical Engineering
  volume: 50
  pages: 289–294
moody:
  author: Moody, G. B. and Mark, R. G.
  year: 2001
  title: The impact of the MIT-BIH Arrhythmia Database
  journal: IEEE Engineering in Medicine and Biology
  volume: 20
  number: 3
  pages: 45–50
nadeau:
  author: Nadeau, C. and Bengio, Y.
  year: 2003
  title: Inference for the generalization error
  journal: Machine Learning
  volume: 52
  pages: 239–281
ojala:
  author: Ojala, M. and Garriga, G. C.
  year: 2010
  title: Permutation tests for studying classifier performance
  journal: Journal of Machine Learning Research
  volume: 11
  pages: 1833–1863
pedregosa:
  author: Pedregosa, F. and others
  year: 2011
  title: 'Scikit-learn: machine learning in Python'
  journal: Journal of Machine Learning Research
  volume: 12
  pages: 2825–2830
raymaekers:
  author: Raymaekers, J. and Rousseeuw, P. J.
  year: 2021
  title: Transforming variables to central normality
  journal: Machine Learning
  doi: 10.1007/s10994-021-05960-5
revelle:
  author: Revelle, W.
  title: 'psych: Procedures for Psychological, Psychometric, and Personality Research'
  note: An R package
street:
  author: Street, W. N. and Wolberg, W. H. and Mangasarian, O. L.
  year: 1993
  title: Nuclear feature extraction for breast tumor diagnosis
  journal: Proceedings of SPIE
  volume: 1905
  pages: 861–870
tipping:
  author: Tipping, M. E. and Bishop, C. M.
  year: 1999
  title: Probabilistic principal component analysis
  journal: Journal of the Royal Statistical Society B
  volume: 61
  pages: 611–622
vandervoet:
  author: Van der Voet, H.
  year: 1994
  title: Comparing the predictive accuracy of models using a simple randomization test
  journal: Chemometrics and Intelligent Laboratory Systems
  volume: 25
  pages: 313–323
zheng:
  author: Zheng, J. and Rakovski, C.
  year: 2021
  title: On the application of principal component analysis to classification problems
  journal: Data Science Journal
  volume: 20
  pages: 26
  doi: 10.5334/dsj-2021-026
