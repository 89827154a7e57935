# The course: its studies and their editions, and the text of the index.
introduction: >-
  A short course in principal component analysis (PCA), for anyone with one course in statistics. One lesson derives
  the method, and seven case studies test published claims about it. Each can be rerun on your own data.

# Every study, in the order of the course.
#   part      its heading in the index
#   name      a short name for menus
#   link      how it follows from the study before
#   guide     the question that it answers for a user's table, and the options of that command
#   editions  its reports. The first leads its entry in the index. `requires_dataset` names data that
#             `casebook fetch` must have cached
studies:
  00_pca:
    part: Describing data
    name: PCA from the ground up
    link: The method on which the case studies rely.
    guide:
      question: What are the main patterns of variation in my data?
      options: -p data my.csv
    editions:
      00_pca: {label: Palmer penguins, estimated_seconds: 4}
      00_pca.survey: {label: A personality survey, parameters: {data: bfi, rotate: varimax}, estimated_seconds: 5}
  01_variable_selection:
    part: Describing data
    name: Variable selection
    link: Use the components to select a subset of the original variables.
    guide:
      question: Which of my variables can I stop measuring?
      options: -p data my.csv
    editions:
      01_variable_selection: {label: Motor Trend cars, estimated_seconds: 2}
  02_outliers:
    part: Outliers and regression
    name: Outlier detection
    link: Use the components to detect unusual observations.
    guide:
      question: Which of my observations are outliers, and why?
      options: -p data my.csv
    editions:
      02_outliers: {label: Countries (raw scale), estimated_seconds: 3}
      02_outliers.log: {label: Countries (log scale), parameters: {log: true}, estimated_seconds: 3}
  03_pc_regression:
    part: Outliers and regression
    name: Regression on components
    link: The same countries, now with a numeric response.
    guide:
      question: How do I predict a numeric response from correlated predictors?
      options: -p data my.csv -p response price
    editions:
      03_pc_regression: {label: Countries (log scale), estimated_seconds: 3}
      03_pc_regression.raw: {label: Countries (raw scale), parameters: {log: false}, estimated_seconds: 3}
      03_pc_regression.spectra: {label: Meat spectra, parameters: {data: meats}, estimated_seconds: 6}
  04_pca_then_lda:
    part: Validating predictions
    name: PCA before a classifier
    link: From regression to classification.
    guide:
      question: With few observations, should I reduce the dimension before classifying?
      options: -p data my.csv -p response class
    editions:
      04_pca_then_lda: {label: Breast cancer, estimated_seconds: 3}
  05_biplot_vs_ols:
    part: Validating predictions
    name: Biplot against regression
    link: A published comparison of prediction errors, checked for leakage.
    guide:
      question: How accurately does a biplot predict a variable?
      options: -p data my.csv -p response weight -p scale true
    editions:
      05_biplot_vs_ols: {label: Synthetic data fitted to the paper, estimated_seconds: 4}
      05_biplot_vs_ols.bdims: {label: 260 real women, parameters: {data: bdims}, estimated_seconds: 4}
  06_low_variance_auc:
    part: The cost of discarding components
    name: A low-variance signal
    link: A simulation in which a discarded component predicts the response.
    guide:
      question: Could a component that I plan to discard predict the response?
      options: -p covariance matrix.csv
    editions:
      06_low_variance_auc: {label: The paper's simulation, estimated_seconds: 6}
  07_ecg_classification:
    part: The cost of discarding components
    name: Classifying heartbeats
    link: Variance cut-offs and cross-validation, applied to electrocardiograms.
    guide:
      question: Does PCA help my classifier, on patients outside the training set?
      options: -p data my.csv -p response class -p group patient
    editions:
      07_ecg_classification.mitdb: {label: Real beats from MIT-BIH, parameters: {data: mitdb, per_class: 1000}, requires_dataset: mitdb, estimated_seconds: 300}
      07_ecg_classification: {label: Simulated beats, estimated_seconds: 30}

# The glossary, by topic. `r`, `sklearn` and `spss` name the term in each program, and are omitted if it has no name there.
glossary:
  Data:
    Observation and variable:
      definition: >-
        An observation is one unit that was measured, and is a row of the data matrix. A variable is one quantity
        measured on every observation, and is a column.
      r: observation; variable
      sklearn: sample; feature
      spss: case; variable
    Response and predictor:
      definition: >-
        The response is the variable to predict. The predictors are the variables from which it is predicted.
      r: response ~ terms, in a formula
      sklearn: target y; features X
      spss: Dependent; Independent(s)
    Variance and standard deviation:
      definition: >-
        The variance is the sum of squared deviations from the mean, divided by n − 1. The standard deviation is its
        square root, in the variable's own units.
      r: var; sd
      sklearn: StandardScaler's var_ and scale_, which divide by n
      spss: Variance; Std. Deviation
    Covariance matrix:
      definition: >-
        The square matrix with each variable's variance on the diagonal, and the covariance of each pair of variables
        off it.
      r: cov
      sklearn: EmpiricalCovariance, which divides by n
      spss: Covariance Matrix
    Correlation matrix:
      definition: >-
        The covariance matrix of the standardised variables. Its entries lie between −1 and 1.
      r: cor
      spss: Correlation Matrix
    Centring and standardising:
      definition: >-
        Centring subtracts each variable's mean. Standardising, or scaling, also divides by its standard deviation.
        Here the parameter scale decides. prcomp and scikit-learn's PCA only centre by default, whereas SPSS
        standardises.
      r: scale; prcomp(scale. = TRUE)
      sklearn: StandardScaler
      spss: Z scores (DESCRIPTIVES /SAVE)
    Skewness:
      definition: >-
        The asymmetry of a distribution. It is 0 for a symmetric one, and positive if the right tail is longer.
      r: e1071::skewness
      spss: Skewness
    Zero inflation:
      definition: >-
        An excess of exact zeros in a variable that is otherwise continuous or a count.
    Power transformation:
      definition: >-
        A logarithm or a power, such as the cube root, applied to make a skewed variable more symmetric.
      r: MASS::boxcox
      sklearn: PowerTransformer
    Missing value and imputation:
      definition: >-
        A missing value is one that was not recorded. Imputation replaces it with an estimate. The alternative is to
        drop the incomplete observation.
      r: NA; missMDA::imputePCA
      sklearn: NaN; SimpleImputer, IterativeImputer
      spss: system-missing or user-missing; MULTIPLE IMPUTATION
    Indicator variable:
      definition: >-
        A variable that is 1 for one level of a categorical variable, and 0 otherwise.
      r: model.matrix
      sklearn: OneHotEncoder
      spss: dummy variable; Indicator contrast
    Dependent observations:
      definition: >-
        Observations that share a source of variation, such as repeated measurements of one patient (a cluster) or
        neighbours in a time series (serial correlation).
      sklearn: groups
      spss: Subjects and Repeated, in MIXED
    Effective sample size:
      definition: >-
        The number of independent observations that would give the same precision as the actual sample.
  Principal components:
    Linear combination:
      definition: >-
        A weighted sum of variables.
      r: "%*%"
    Dot product, unit vector and transpose:
      definition: >-
        The dot product of two vectors is the sum of the products of their entries. A unit vector has length 1. The
        transpose of a matrix exchanges its rows and columns.
      r: crossprod; t
      spss: TRANSPOS, in MATRIX
    Principal component:
      definition: >-
        The linear combination with the largest variance, among those whose coefficient vector has unit length and is
        orthogonal to those of the earlier components.
      r: prcomp; princomp
      sklearn: PCA
      spss: Component (FACTOR /EXTRACTION=PC)
    Coefficient:
      definition: >-
        A variable's weight in a component. A component's coefficients form an eigenvector of the covariance or
        correlation matrix, and their squares sum to 1.
      r: rotation in prcomp; loadings in princomp
      sklearn: components_
    Eigenvalue and eigenvector:
      definition: >-
        An eigenvector of a matrix is a direction that the matrix only rescales, and its eigenvalue is the factor. The
        eigendecomposition finds them all. In PCA, the eigenvalue is the component's variance. We divide by n − 1, as
        prcomp does; princomp divides by n.
      r: eigen; sdev^2 in prcomp
      sklearn: explained_variance_
      spss: Initial Eigenvalues
    Score:
      definition: >-
        An observation's value on a component.
      r: x in prcomp; scores in princomp
      sklearn: the result of transform
      spss: factor scores, which have unit variance
    Score plot:
      definition: >-
        A scatter plot of the observations' scores on two components.
      r: plot(choix = "ind"), in FactoMineR
    Loading:
      definition: >-
        Here, the correlation between a variable and a component, except for the pattern loadings of an oblique
        rotation. Many books and programs use the word for the coefficients.
      r: loadings in psych::principal
      spss: Component Matrix
    Correlation circle:
      definition: >-
        A plot of each variable as an arrow whose coordinates are its loadings on two components. An arrow near the
        unit circle is well represented.
      r: plot(choix = "var"), in FactoMineR
      spss: Component Plot
    Proportion of variance explained:
      definition: >-
        A component's eigenvalue divided by the total variance. The cumulative proportion is its sum over the first
        components.
      r: Proportion of Variance; Cumulative Proportion
      sklearn: explained_variance_ratio_
      spss: "% of Variance; Cumulative %"
    Orthogonal projection:
      definition: >-
        The point of a line or subspace that is closest to an observation. The residual is orthogonal, or
        perpendicular, to the subspace.
      r: predict, for its coordinates
      sklearn: transform, for its coordinates
    Singular value decomposition (SVD):
      definition: >-
        The factorisation of the centred data matrix as USVᵀ, also written UDVᵀ. The columns of V are the
        coefficients, and those of US are the scores. The diagonal of S holds the singular values.
      r: svd
      sklearn: singular_values_; TruncatedSVD, which does not centre
      spss: CALL SVD, in MATRIX
    Rank:
      definition: >-
        The number of linearly independent columns of a matrix. For centred data, it is the number of components with
        non-zero variance.
      r: Matrix::rankMatrix
      spss: RANK, in MATRIX
    Reconstruction:
      definition: >-
        The approximation of the data from k components, as a sum of k rank-one terms. By the Eckart–Young theorem it
        is the best rank-k approximation: no other has a smaller sum of squared residuals.
      r: FactoMineR::reconst
      sklearn: inverse_transform
    Sign:
      definition: >-
        A component and its negative are equally valid, so programs differ. We make each component's largest
        coefficient positive.
    Scree plot:
      definition: >-
        The eigenvalues plotted in decreasing order. The elbow rule retains the components before the curve flattens.
      r: screeplot
      spss: Scree Plot
    Kaiser's rule and Jolliffe's rule:
      definition: >-
        Kaiser's rule retains the components whose eigenvalue exceeds the mean, which is 1 for standardised data.
        Jolliffe's rule uses 0.7 times the mean.
      r: nFactors::nScree (Kaiser)
      spss: Eigenvalues greater than 1 (MINEIGEN)
    Broken stick:
      definition: >-
        Break a stick of length 1 at random into one piece per component. The rule retains components while the kth
        proportion of variance explained exceeds the expected length of the kth longest piece.
      r: vegan::bstick
    Threshold and variance cut-off:
      definition: >-
        A threshold retains each component whose standard deviation exceeds a given value. A variance cut-off retains
        the fewest components whose cumulative proportion of variance reaches a given target.
      r: tol in prcomp, relative to PC1; thresh in caret::preProcess
      sklearn: PCA(n_components=0.9)
      spss: MINEIGEN, a threshold on the eigenvalue
    Parallel analysis:
      definition: >-
        Retains the components whose eigenvalues exceed those of data with independent variables. We permute each
        variable, and use each eigenvalue's 95th percentile as its permutation threshold.
      r: psych::fa.parallel
    Sequential test:
      definition: >-
        A variant of parallel analysis that compares each eigenvalue with those of simulated data that contain the
        earlier components. It stops at the first that is not significant.
    Contribution:
      definition: >-
        The percentage of a component's variance that is due to one variable: 100 times its squared coefficient. An
        observation's contribution is its percentage of the component's sum of squared scores.
      r: contrib in FactoMineR::PCA
    Squared cosine (cos²):
      definition: >-
        The proportion of a variable's variance that one component explains: its squared loading. For an observation,
        it is the proportion of its squared distance from the mean.
      r: cos2 in FactoMineR::PCA
    Communality:
      definition: >-
        The proportion of a variable's variance that the retained components explain together. For uncorrelated
        components, it is the sum of its squared loadings.
      r: h2 in psych::principal
      spss: Communalities (Extraction)
    Kaiser–Meyer–Olkin measure (KMO):
      definition: >-
        An index from 0 to 1 that compares the correlations between variables with their partial correlations. Values
        below 0.5 suggest that the variables share too little to be summarised by a few factors.
      r: psych::KMO
      spss: Kaiser-Meyer-Olkin Measure of Sampling Adequacy
    Bartlett's test of sphericity:
      definition: >-
        A test of the hypothesis that all the variables are uncorrelated. It assumes independent, multivariate normal
        observations. It is not Bartlett's test of equal variances.
      r: psych::cortest.bartlett
      spss: Bartlett's Test of Sphericity
    Varimax rotation:
      definition: >-
        An orthogonal rotation of the retained components that moves each loading towards 0 or ±1. The total variance
        that they explain is unchanged.
      r: varimax
      sklearn: FactorAnalysis(rotation="varimax"), for factors only
      spss: Varimax; Rotated Component Matrix
    Oblique rotation:
      definition: >-
        A rotation, such as promax or oblimin, that lets the components correlate. The pattern matrix then holds
        regression coefficients, and the structure matrix holds correlations.
      r: promax; GPArotation::oblimin
      spss: Promax; Direct Oblimin
    Factor analysis:
      definition: >-
        A model in which latent factors cause the correlations between variables, and each variable also has its own
        error variance. PCA has no such error term.
      r: factanal; psych::fa
      sklearn: FactorAnalysis
      spss: FACTOR /EXTRACTION=ML or PAF
    Supplementary variable:
      definition: >-
        A variable that is not used to fit the PCA, but is related to the components afterwards to help interpret
        them.
      r: quanti.sup and quali.sup in FactoMineR::PCA
      spss: Supplementary Variables, in CATPCA
    Tucker's congruence coefficient:
      definition: >-
        The cosine of the angle between two vectors of loadings. Above about 0.95 in absolute value, two components
        are usually regarded as equivalent.
      r: psych::factor.congruence
      sklearn: cosine_similarity
      spss: Cosine, in PROXIMITIES
    Principal angle:
      definition: >-
        An angle between two subspaces, such as those of two PCAs. All the principal angles are 0 if the subspaces
        coincide.
      r: pracma::subspace
    η² (eta squared):
      definition: >-
        The proportion of a variable's or a component's variance that lies between groups.
      r: effectsize::eta_squared
      spss: Eta Squared
    PERMANOVA:
      definition: >-
        Permutational multivariate analysis of variance: a permutation test of whether groups differ in location,
        based on the distances between observations. It is also sensitive to differences in dispersion.
      r: vegan::adonis2
  Variable selection:
    Variable selection:
      definition: >-
        Choosing a subset of the original variables, whereas PCA forms combinations of all of them. It is supervised
        if it uses the response.
      sklearn: feature selection; SelectKBest (supervised)
      spss: variable selection
    Inclusion and elimination methods:
      definition: >-
        The inclusion method selects the variable with the largest absolute loading on each retained component. The
        elimination method removes the one with the largest absolute loading on each discarded component.
    Best subset selection:
      definition: >-
        A search for the subset of a given size that optimises a criterion: here, the proportion of the total variance
        that it retains.
      r: subselect::eleaps
    Selection frequency:
      definition: >-
        The proportion of bootstrap replicates in which a variable is selected.
  Biplots:
    Biplot:
      definition: >-
        A plot of observations and variables together. Gabriel's biplot draws the variables as arrows, and Gower and
        Hand's as calibrated axes. R's biplot rescales the scores by default, so its distances differ from ours.
      r: biplot
      spss: Biplot, in CATPCA
    Calibrated axis:
      definition: >-
        A biplot axis marked in a variable's own units. Projecting a point orthogonally onto it gives the
        reconstructed value.
      r: calibrate::calibrate
    Marker:
      definition: >-
        The point on a calibrated axis that corresponds to one value of its variable.
    Interpolation:
      definition: >-
        In a biplot, placing a new observation by projecting it onto the plane of the two components.
      r: predict
      sklearn: transform
    Fixed point:
      definition: >-
        A value that a function maps to itself. To predict a withheld response, a biplot needs an assumed value of it.
        At the fixed point, the assumed and predicted values are equal.
    Quality:
      definition: >-
        The proportion of the total variance that a biplot's two components explain.
    Adequacy:
      definition: >-
        The sum of a variable's squared coefficients on the plotted components. It measures how close the variable's
        direction is to the plane, not how accurate its axis is.
    Predictivity:
      definition: >-
        The proportion of a variable's variance that the biplot reconstructs. This axis predictivity equals the
        communality for the two components. Sample predictivity is the corresponding proportion for one observation's
        sum of squares.
      r: h2 in psych::principal
      spss: Communalities (Extraction)
  Outliers:
    Outlier:
      definition: >-
        An observation that is improbably far from the distribution of the others. A multivariate outlier need not be
        extreme in any one variable.
      sklearn: outlier, labelled −1 by predict
      spss: outlier; unusual case
    Mahalanobis distance:
      definition: >-
        The Euclidean distance from the mean, after each principal component's scores are divided by their standard
        deviation. It therefore allows for the variables' variances and correlations.
      r: mahalanobis, which returns its square
      sklearn: EmpiricalCovariance.mahalanobis, which returns its square
      spss: Mahalanobis, in REGRESSION (squared)
    Score distance:
      definition: >-
        The Mahalanobis distance within the subspace of the retained components. Its square is Hotelling's T².
      r: sd in rrcov::PcaHubert
    Orthogonal distance:
      definition: >-
        The distance from an observation to the subspace of the retained components. Its square is the Q statistic, or
        squared prediction error (SPE).
      r: od in rrcov::PcaHubert
    Outlier map:
      definition: >-
        A plot of each observation's orthogonal distance against its score distance, with a cut-off for each.
      r: plot, of an rrcov::PcaHubert fit
    Cellwise outlier:
      definition: >-
        A single value that is inconsistent with the other values of its observation.
      r: cellWise::DDC
    Contribution plot:
      definition: >-
        A plot of each variable's part in one observation's distance, used to explain why it is flagged.
    Robust PCA:
      definition: >-
        A PCA fitted so that a minority of outliers has little influence on it.
      r: rrcov::PcaHubert
      sklearn: MinCovDet, for a robust covariance matrix
    Outlyingness:
      definition: >-
        An observation's largest robust z-score over many one-dimensional projections of the data (Stahel–Donoho
        outlyingness).
      r: mrfDepth::outlyingness
    Masking and swamping:
      definition: >-
        In masking, outliers distort a fit so much that they are not flagged. In swamping, they cause ordinary
        observations to be flagged.
    Median absolute deviation (MAD):
      definition: >-
        The median distance from the median. Multiplied by 1.4826, it is a robust estimate of a normal standard
        deviation. A robust z-score is a deviation from the median, divided by that estimate.
      r: mad
    Chi-squared distribution:
      definition: >-
        The distribution of a sum of squared independent standard normal variables. It approximates that of the
        squared score distance for normal data.
      r: qchisq
      spss: IDF.CHISQ
    Q–Q plot:
      definition: >-
        A plot of the sorted data against the quantiles of a reference distribution. The points lie near a line if
        that distribution fits.
      r: qqplot; qqnorm
      spss: Q-Q Plots
    Heavy tails:
      definition: >-
        A distribution has heavy tails if extreme values are more probable than under a normal distribution.
    Simulated null table:
      definition: >-
        Data generated to resemble the real data, but with no outliers, so that every flag in them is a false
        positive.
    Family-wise error rate:
      definition: >-
        The probability of at least one false positive among several tests. The Bonferroni correction limits it by
        dividing the significance level by the number of tests. In the outlier study it is alpha, for the whole table.
        In rrcov, alpha is instead the proportion of observations in the robust fit.
      r: p.adjust
      sklearn: SelectFwe, for variables
      spss: Bonferroni adjustment
  Regression:
    Ordinary least squares (OLS):
      definition: >-
        The linear regression whose coefficients minimise the sum of squared residuals.
      r: lm
      sklearn: LinearRegression
      spss: REGRESSION
    Residual and prediction error:
      definition: >-
        Both are the observed value minus the predicted one. A residual comes from an observation that was used in the
        fit, and a prediction error from one that was not.
      r: residuals
      spss: Residual; Deleted Residual
    Standardised residual:
      definition: >-
        A residual divided by an estimate of its standard deviation.
      r: rstandard
      spss: Studentized Residual (SRESID)
    PRESS residual:
      definition: >-
        The leave-one-out prediction error. For OLS it equals the residual divided by 1 minus the leverage.
      r: rstandard(type = "predictive")
      sklearn: cross_val_predict with LeaveOneOut, for the predictions
      spss: Deleted Residual
    Standardised coefficient:
      definition: >-
        The change in the response, in standard deviations, for an increase of one standard deviation in a predictor.
      spss: Standardized Coefficients (Beta)
    MSE, RMSE and RMSEP:
      definition: >-
        MSE is the mean squared error, which we divide by n and not by the degrees of freedom. RMSE, the root mean
        squared error, is its square root, in the response's units. RMSEP is the RMSE of prediction on new
        observations, which took no part in fitting or tuning.
      r: pls::MSEP; pls::RMSEP
      sklearn: mean_squared_error; root_mean_squared_error
    RMSECV:
      definition: >-
        The RMSE of the cross-validated predictions of the training observations.
      r: pls::RMSEP(estimate = "CV")
      sklearn: root_mean_squared_error of cross_val_predict
    Calibration:
      definition: >-
        In chemometrics, a regression that predicts a reference measurement from other measurements, such as a spectrum.
    Prediction bias:
      definition: >-
        The mean of the predicted minus the measured values.
    R² and Q²:
      definition: >-
        R² is the proportion of the response's variance that a fit explains. Q² is its cross-validated counterpart,
        and is negative if the model predicts worse than the mean.
      r: Multiple R-squared; pls::R2
      sklearn: r2_score
      spss: R Square
    Multicollinearity:
      definition: >-
        A strong linear relationship among the predictors. It inflates the sampling variance of the OLS coefficients.
      spss: Collinearity Diagnostics
    Variance inflation factor (VIF):
      definition: >-
        The factor by which multicollinearity multiplies a coefficient's sampling variance: 1 / (1 − R²), where R² is
        from regressing that predictor on the others.
      r: car::vif
      spss: VIF
    Leverage:
      definition: >-
        The weight of an observation's own response in its fitted value. It is high if the observation's predictors
        are unusual.
      r: hatvalues
      spss: Centered Leverage Value, which subtracts 1/n
    Cook's distance:
      definition: >-
        How much the fitted values change if one observation is omitted. An observation is influential if the change
        is large.
      r: cooks.distance
      spss: Cook's Distance
    Influence plot:
      definition: >-
        A plot of the standardised residuals against the leverages, with each point's size showing its Cook's
        distance.
      r: car::influencePlot
    Principal component regression (PCR):
      definition: >-
        OLS regression of the response on the scores of the first components.
      r: pls::pcr
      sklearn: a Pipeline of PCA and LinearRegression
    Partial least squares (PLS):
      definition: >-
        Regression on components that are chosen to maximise their covariance with the response.
      r: pls::plsr
      sklearn: PLSRegression
      spss: PLS (an extension command)
    Ridge regression:
      definition: >-
        Least squares with a penalty on the sum of squared coefficients. It shrinks the coefficients of low-variance
        components most.
      r: MASS::lm.ridge; glmnet::glmnet(alpha = 0)
      sklearn: Ridge
      spss: Ridge, in CATREG
    Bias–variance trade-off:
      definition: >-
        Bias is an estimator's systematic error, and sampling variance is its variability between samples. Discarding
        components or shrinking coefficients adds bias, and reduces variance.
    Prediction interval:
      definition: >-
        An interval that contains a new observation's response with a stated probability.
      r: predict(interval = "prediction")
      spss: Prediction Intervals (Individual)
    Conformal prediction:
      definition: >-
        A prediction interval whose width is a quantile of held-out errors, so that it does not assume normality.
    Conditional mean:
      definition: >-
        The expected value of the response, given the predictors. It is the prediction with the smallest expected
        squared error.
    Heteroscedasticity:
      definition: >-
        An error variance that is not constant across observations.
      r: lmtest::bptest
      spss: Heteroskedasticity Tests, in UNIANOVA
    Extrapolation:
      definition: >-
        Prediction for an observation outside the region that the training set covers.
    Hotelling's T²:
      definition: >-
        The sum of an observation's squared scores, each divided by its component's variance. It is the squared score
        distance.
      r: mahalanobis of the scores
    Q residual:
      definition: >-
        The sum of squares of the part of an observation's predictors that the retained components leave unexplained.
        It is the squared orthogonal distance, and is unrelated to Q².
  Classification:
    Linear discriminant analysis (LDA):
      definition: >-
        A classifier that models each class as normal, with one pooled within-class covariance matrix. In text mining,
        LDA names an unrelated method.
      r: MASS::lda
      sklearn: LinearDiscriminantAnalysis
      spss: DISCRIMINANT
    Discriminant function and decision boundary:
      definition: >-
        A discriminant function gives each class a score, and the class with the highest score is predicted. The
        decision boundary is where the two highest scores are equal.
      sklearn: decision_function; DecisionBoundaryDisplay
      spss: Classification Function Coefficients
    Prior and posterior probability:
      definition: >-
        A class's probability before and after the observation's variables are taken into account.
      r: prior and posterior, in MASS::lda
      sklearn: priors_; predict_proba
      spss: Prior Probabilities; Probabilities of group membership
    Quadratic discriminant analysis (QDA):
      definition: >-
        Like LDA, but with a separate covariance matrix for each class.
      r: MASS::qda
      sklearn: QuadraticDiscriminantAnalysis
    Singular matrix:
      definition: >-
        A square matrix with no inverse. A sample covariance matrix is singular if some linear combination has zero
        variance, as always happens with no more observations than variables.
      r: computationally singular, in solve's error
      spss: not positive definite, in FACTOR's warning
    Pseudoinverse:
      definition: >-
        A generalisation of the inverse to singular matrices. It inverts the non-zero eigenvalues, and ignores
        directions with zero variance.
      r: MASS::ginv
      spss: GINV, in MATRIX
    Shrinkage:
      definition: >-
        Moving an estimate towards a simple target to reduce its variance: for example, a covariance matrix towards a
        multiple of the identity. It is a form of regularisation.
      r: corpcor::cov.shrink
      sklearn: LedoitWolf; shrinkage in LinearDiscriminantAnalysis
    Logistic regression:
      definition: >-
        A model in which the log odds of being a case are a linear combination of the predictors.
      r: glm(family = binomial)
      sklearn: LogisticRegression, which is penalised by default
      spss: LOGISTIC REGRESSION
    Linear predictor, or logit:
      definition: >-
        The log odds, log(p / (1 − p)), that a logistic regression assigns to an observation. It is not a probability.
      r: predict(type = "link")
      sklearn: decision_function
      spss: logit
    Odds ratio:
      definition: >-
        The factor by which the odds change when a predictor increases by one unit: the exponential of its logistic
        coefficient.
      r: exp(coef(fit))
      sklearn: exp of coef_
      spss: Exp(B)
    Multinomial logistic regression:
      definition: >-
        Logistic regression for more than two classes, with one linear predictor for each.
      r: nnet::multinom
      sklearn: LogisticRegression
      spss: NOMREG
    Complete separation:
      definition: >-
        A linear predictor classifies every training observation correctly, so the logistic coefficients have no
        finite maximum likelihood estimate.
      r: fitted probabilities numerically 0 or 1, in glm's warning
      spss: complete separation
    Naive Bayes:
      definition: >-
        A classifier that treats the variables as independent within each class.
      r: e1071::naiveBayes
      sklearn: GaussianNB
      spss: NAIVEBAYES
    Decision tree and random forest:
      definition: >-
        A tree classifies by successive splits, each on one variable. A random forest averages many trees, each fitted
        to a bootstrap sample with a random subset of variables at each split.
      r: rpart::rpart; randomForest::randomForest
      sklearn: DecisionTreeClassifier; RandomForestClassifier
      spss: TREE, for one tree
    Conditional forest, or conditional inference forest:
      definition: >-
        A forest whose trees choose each split's variable by a test of association with the response.
      r: partykit::cforest
    Confusion matrix:
      definition: >-
        The counts of observations by true class and predicted class.
      r: caret::confusionMatrix
      sklearn: confusion_matrix
      spss: Classification Table
    Accuracy:
      definition: >-
        The proportion of observations that are classified correctly.
      r: Accuracy in caret::confusionMatrix
      sklearn: accuracy_score
      spss: Overall Percentage
    Sensitivity, recall or true positive rate:
      definition: >-
        The proportion of the cases, or of any one class, that are classified correctly.
      r: Sensitivity in caret::confusionMatrix
      sklearn: recall_score
      spss: Sensitivity
    Specificity and false positive rate:
      definition: >-
        Specificity is the proportion of controls that are classified correctly. The false positive rate is 1 minus
        the specificity.
      r: Specificity in caret::confusionMatrix
      sklearn: fpr from roc_curve
      spss: 1 - Specificity
    Balanced accuracy:
      definition: >-
        The mean of the recalls of the classes, so that each class has equal weight.
      r: yardstick::bal_accuracy, for two classes
      sklearn: balanced_accuracy_score
    Majority-class baseline:
      definition: >-
        The accuracy of always predicting the most frequent class.
      r: No Information Rate in caret::confusionMatrix
      sklearn: DummyClassifier
      spss: Block 0 classification table, in LOGISTIC REGRESSION
    ROC curve and AUC:
      definition: >-
        The receiver operating characteristic (ROC) curve plots the true positive rate against the false positive
        rate, over all thresholds. The area under it (AUC) is the probability that a random case scores above a random
        control, and is 0.5 for an uninformative score.
      r: pROC::roc; pROC::auc
      sklearn: roc_curve; roc_auc_score
      spss: ROC Curve; Area Under the Curve
    Baseline wander:
      definition: >-
        Slow drift in the level of an electrocardiogram, caused by breathing or movement.
  Validation and inference:
    Training set and test set:
      definition: >-
        A model is fitted to the training set, and its error is estimated on the test set, which is held out from the
        fit.
      r: rsample::initial_split
      sklearn: train_test_split
      spss: Training and Holdout samples
    Overfitting:
      definition: >-
        Fitting the noise in the training set, so that the error on new observations is larger than the training, or
        in-sample, error. The difference is the optimism.
    Data leakage:
      definition: >-
        Any use of the test set in fitting or preprocessing, or of the response in its own prediction (target
        leakage). It makes the estimated error too optimistic.
    Pipeline:
      definition: >-
        Preprocessing steps and a model combined into one estimator, so that every step is fitted to the training set
        alone.
      r: workflows::workflow
      sklearn: Pipeline
    Cross-validation:
      definition: >-
        The observations are divided into folds, and each fold is predicted by a model fitted to the others. In
        leave-one-out cross-validation, each fold is one observation.
      r: rsample::vfold_cv; rsample::loo_cv
      sklearn: cross_val_score; KFold; LeaveOneOut
      spss: Leave-one-out classification, in DISCRIMINANT
    Stratified cross-validation:
      definition: >-
        Cross-validation in which each fold has about the same class proportions as the whole data set.
      r: strata in rsample::vfold_cv
      sklearn: StratifiedKFold
    Grouped cross-validation:
      definition: >-
        Cross-validation that keeps each cluster, such as a patient, within one fold. It estimates the error on new
        clusters, as does an inter-patient test.
      r: rsample::group_vfold_cv
      sklearn: GroupKFold
    Nested cross-validation:
      definition: >-
        An inner cross-validation within each training set selects a hyperparameter, such as the number of components.
        The outer folds estimate the error of the whole procedure.
      r: rsample::nested_cv
      sklearn: GridSearchCV inside cross_val_score
    One-standard-error rule:
      definition: >-
        Selects the simplest model whose cross-validated error is within one standard error of the minimum.
      r: pls::selectNcomp(method = "onesigma")
    Learning curve:
      definition: >-
        A model's test accuracy or error, plotted against the size of the training set.
      r: caret::learning_curve_dat
      sklearn: learning_curve
    Bootstrap:
      definition: >-
        Estimates sampling variability by refitting to samples drawn with replacement from the observations. Each
        refit gives a bootstrap replicate.
      r: boot::boot
      sklearn: resample
      spss: BOOTSTRAP
    Permutation test:
      definition: >-
        Compares a statistic with its distribution when the data are randomly permuted to remove the association under
        test. It is also called a randomisation test.
      r: coin::independence_test
      sklearn: permutation_test_score
      spss: Exact and Monte Carlo tests
    Standard error:
      definition: >-
        The standard deviation of an estimate over repeated samples.
      r: Std. Error
      spss: Std. Error
    Population and sample components:
      definition: >-
        Population components are those of the true covariance matrix. Sample components are their estimates from
        data.
    Confidence interval:
      definition: >-
        An interval computed so that it contains the true value in a stated proportion of samples, here 95%.
      r: confint
      spss: 95% Confidence Interval
    p-value:
      definition: >-
        The probability, under the null hypothesis, of a statistic at least as extreme as the one observed. A result
        is significant at 5% if p is at most 0.05. A result that is not significant does not show that there is no
        effect.
      r: p.value
      sklearn: pvalues_, in SelectKBest
      spss: Sig.
    Null distribution and critical value:
      definition: >-
        The null distribution is that of a statistic when the null hypothesis is true. The critical value is the
        quantile beyond which the test rejects.
    McNemar's test:
      definition: >-
        Compares two classifiers on the same observations, using those that exactly one of them classifies correctly.
      r: mcnemar.test
      spss: McNemar Test
    Effect size:
      definition: >-
        The magnitude of an effect. In the simulation it is the logistic coefficient of the signal component. The
        standardised mean difference, or Cohen's d, is a difference of means divided by the pooled standard deviation.
      r: effectsize::cohens_d
      spss: Cohen's d
    Power:
      definition: >-
        The probability that a test detects an effect of a given size.
      r: power.t.test
      spss: Power Analysis
    Monte Carlo simulation:
      definition: >-
        Estimates a quantity by averaging over randomly generated data sets. The Monte Carlo error is the standard
        error of that average.
      r: replicate
      spss: Simulation (SIMPLAN)
    Numerical integration:
      definition: >-
        Approximates an integral, such as a population mean, by a weighted sum. It has no Monte Carlo error.
      r: integrate
    Sensitivity analysis:
      definition: >-
        Repeating an analysis under other reasonable choices, to see whether its conclusion changes.
